package io.streamhouse.sql.promql.series;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** The samples that one query holds, within its own limit and one that all queries share. For one thread. */
public final class Budget implements AutoCloseable {
    private final long limit;
    private final AtomicLong shared;
    private final Runnable checkCancelled;
    private long held;

    /** {@code shared} has what is left for all queries. */
    public Budget(long limit, AtomicLong shared, Runnable checkCancelled) {
        this.limit = limit;
        this.shared = shared;
        this.checkCancelled = checkCancelled;
    }

    public long limit() {
        return limit;
    }

    public long held() {
        return held;
    }

    public void checkCancelled() {
        checkCancelled.run();
    }

    public void take(long samples) {
        checkCancelled();
        if (samples > limit - held) {
            throw exceeded();
        }
        held += samples;
        if (shared.addAndGet(-samples) < 0) {
            throw new StreamhouseException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The PromQL queries that are running hold all the samples that the server has room for",
                    "Try again when some have finished, or select fewer series.");
        }
    }

    /** Gives back all but so many. */
    public void keep(long samples) {
        shared.addAndGet(held - samples);
        held = samples;
    }

    /** A series that has no value yet. */
    public Series series(Labels labels, boolean dropsName, Grid grid) {
        take(grid.count() + labels.weight());
        double[] values = new double[grid.count()];
        Arrays.fill(values, Series.ABSENT);
        return new Series(labels, dropsName, values);
    }

    public StreamhouseException exceeded() {
        return new StreamhouseException(
                ErrorCode.MEMORY_LIMIT_EXCEEDED,
                "The query would hold more than " + limit + " samples",
                "Select fewer series or a shorter time, take a longer step, or raise query.sample_limit.");
    }

    @Override
    public void close() {
        keep(0);
    }
}
