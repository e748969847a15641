package io.streamhouse.sql;

import java.time.Duration;

/**
 * What statements may use.
 *
 * @param queryTime from when a query is received until its last row is taken
 * @param memoryBytes outside the Java heap, for all queries and tails together
 * @param spillBytes of scratch disk, likewise
 * @param runningQueries more than this wait their turn
 * @param openRequests running and waiting, of every kind; more are refused
 * @param scriptCharacters of one request
 * @param mirrorBytes of scratch disk, for copies of tables that are scanned often
 * @param samples that one PromQL query holds
 */
public record SqlLimits(
        Duration queryTime,
        long memoryBytes,
        long spillBytes,
        int runningQueries,
        int openRequests,
        int scriptCharacters,
        long mirrorBytes,
        long samples) {
    public static final SqlLimits DEFAULT =
            new SqlLimits(Duration.ofMinutes(5), 2L << 30, 20L << 30, 8, 100, 1 << 20, 2L << 30, 20_000_000);

    public SqlLimits {
        if (queryTime.toMillis() < 1 || memoryBytes < 1 || spillBytes < 0) {
            throw new IllegalArgumentException("the time and memory limits must be positive");
        }
        if (runningQueries < 1 || openRequests < 1 || scriptCharacters < 1) {
            throw new IllegalArgumentException("the limits on requests must be positive");
        }
    }

    public SqlLimits withQueryTime(Duration time) {
        return new SqlLimits(
                time, memoryBytes, spillBytes, runningQueries, openRequests, scriptCharacters, mirrorBytes, samples);
    }

    public SqlLimits withSpace(long memory, long spill) {
        return new SqlLimits(
                queryTime, memory, spill, runningQueries, openRequests, scriptCharacters, mirrorBytes, samples);
    }

    public SqlLimits withMirrors(long bytes) {
        return new SqlLimits(
                queryTime, memoryBytes, spillBytes, runningQueries, openRequests, scriptCharacters, bytes, samples);
    }

    public SqlLimits withSamples(long most) {
        return new SqlLimits(
                queryTime, memoryBytes, spillBytes, runningQueries, openRequests, scriptCharacters, mirrorBytes, most);
    }

    public SqlLimits withConcurrency(int running, int open) {
        return new SqlLimits(queryTime, memoryBytes, spillBytes, running, open, scriptCharacters, mirrorBytes, samples);
    }
}
