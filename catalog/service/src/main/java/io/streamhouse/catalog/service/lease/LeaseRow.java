package io.streamhouse.catalog.service.lease;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The stored lease. Each change is a compare-and-set, and one that throws may still have been made. */
interface LeaseRow {
    /**
     * The lease as it was read.
     *
     * @param beat counts its renewals
     * @param holder the process that has it; null if it is free
     * @param serving whether statements run there
     */
    record State(
            long epoch, long beat, @Nullable String holder, String host, int port, long termMillis, boolean serving) {}

    State read() throws SQLException;

    /** Takes the lease with the next epoch, unless it has changed since it was seen. */
    boolean claim(State seen, String holder, Candidate candidate) throws SQLException;

    /** False if a later epoch has it. */
    boolean renew(long epoch, boolean serving) throws SQLException;

    void release(long epoch) throws SQLException;
}
