package io.streamhouse.tiering;

/**
 * A run of large commits to one table. What is compacted during one is soon replaced again, and slows the draining of the
 * backlog. Times are milliseconds on one steady clock.
 */
final class Burst {
    private static final long CALM_MILLIS = 5_000;
    private static final long LONGEST_WAIT_MILLIS = 60_000;

    private long beganAt;
    private long calmAt = Long.MIN_VALUE;

    void largeCommitEnded(long now) {
        beganAt = now < calmAt ? beganAt : now;
        calmAt = now + CALM_MILLIS;
    }

    /** When compaction may go on: after a calm, or once it has waited too long for one. */
    long overAt() {
        return Math.min(calmAt, beganAt + LONGEST_WAIT_MILLIS);
    }
}
