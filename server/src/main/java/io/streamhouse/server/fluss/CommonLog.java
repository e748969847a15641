package io.streamhouse.server.fluss;

import java.util.function.LongFunction;

/**
 * Finds how far a follower's log is the same as its leader's. Fluss never asks: a follower keeps a last batch that the new leader
 * never got, and appends the leader's later ones after it.
 */
final class CommonLog {
    /** Two logs that have the same batch have the same ones before it. It holds the offsets from {@code start} up to {@code end}. */
    record Batch(long start, long end, long checksum, long timestamp) {}

    /** A log, from its first offset that is kept. */
    record Log(long start, long end, LongFunction<Batch> batchAt) {}

    private CommonLog() {}

    /** The offset to which the follower must cut its log. Its own end, if all of it stays or all is before the leader's start. */
    static long end(Log follower, Log leader) {
        if (follower.end() < leader.start()) {
            return follower.end();
        }
        long end = Math.min(follower.end(), leader.end());
        while (end > follower.start()) {
            Batch last = follower.batchAt().apply(end - 1);
            if (last.start() < leader.start()) {
                // Nothing is left to compare. Short of the leader's start, the follower begins anew.
                return last.start();
            }
            if (last.equals(leader.batchAt().apply(last.start()))) {
                return last.end();
            }
            end = last.start();
        }
        return end;
    }
}
