package io.streamhouse.catalog.service.lease;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One server's part in choosing the leader. The holder counts its term from before it asks for a renewal, and the others from
 * after they have seen that renewal, so no two clocks need to agree on the time. One thread takes the steps, and any may ask.
 */
final class Election {
    /** For clocks that run at different speeds. */
    private static final double MARGIN = 1.05;

    /** By both clocks, since the steady one stands still while a machine is suspended. */
    private record Deadline(long nanos, long millis) {}

    /**
     * The lease as last read.
     *
     * @param sinceNanos since when it has been watched and has not changed
     */
    record Sighting(LeaseRow.State state, long sinceNanos, long readNanos) {
        long unchangedNanos() {
            return readNanos - sinceNanos;
        }

        long termNanos() {
            return TimeUnit.MILLISECONDS.toNanos(state.termMillis());
        }
    }

    private final String id = UUID.randomUUID().toString();
    private final LeaseRow row;
    private final Candidate candidate;
    private final LongSupplier nanos;
    private final LongSupplier millis;
    private volatile long epoch;
    private volatile boolean deposed;
    private volatile @Nullable Deadline heldUntil;
    private volatile @Nullable Sighting seen;
    private boolean watching;

    Election(LeaseRow row, Candidate candidate, LongSupplier nanos, LongSupplier millis) {
        this.row = row;
        this.candidate = candidate;
        this.nanos = nanos;
        this.millis = millis;
    }

    /** Renews the lease if this has it, and otherwise looks at it and takes it if it has run out. */
    void step(boolean serving) throws SQLException {
        if (epoch == 0) {
            epoch = contend();
        }
        if (epoch != 0 && !deposed) {
            Deadline until = new Deadline(
                    nanos.getAsLong() + candidate.term().toNanos(),
                    millis.getAsLong() + candidate.term().toMillis());
            deposed = !row.renew(epoch, serving);
            heldUntil = deposed ? null : until;
        }
    }

    /** Returns the epoch that it has won, or 0. */
    private long contend() throws SQLException {
        Sighting before = watching ? seen : null;
        watching = false;
        long asked = nanos.getAsLong();
        LeaseRow.State state = row.read();
        long now = nanos.getAsLong();
        watching = true;
        if (id.equals(state.holder())) {
            // The answer to its claim was lost.
            return state.epoch();
        }
        // While the database did not answer, the leader could not renew either. It gets a whole term to do so.
        boolean unchanged = before != null && before.state().equals(state) && now - asked < before.termNanos() / 2;
        Sighting sighting =
                new Sighting(state, unchanged ? requireNonNull(before).sinceNanos() : now, now);
        seen = sighting;
        boolean free = state.holder() == null || sighting.unchangedNanos() > sighting.termNanos() * MARGIN;
        return free && row.claim(state, id, candidate) ? state.epoch() + 1 : 0;
    }

    /** Whether it is sure that no other server has taken over. */
    boolean isHeld() {
        Deadline until = heldUntil;
        return until != null && nanos.getAsLong() - until.nanos() < 0 && millis.getAsLong() < until.millis();
    }

    /** Lets another take over at once. */
    void resign() throws SQLException {
        heldUntil = null;
        if (epoch != 0 && !deposed) {
            deposed = true;
            row.release(epoch);
        }
    }

    /** The one that it has won, or 0. A process wins once at most. */
    long epoch() {
        return epoch;
    }

    boolean isDeposed() {
        return deposed;
    }

    @Nullable
    Sighting seen() {
        return seen;
    }
}
