package io.streamhouse.tiering;

/** Holds work to a share of the time, over the long run, while letting a burst through. Times are milliseconds. */
final class Budget {
    private static final long BURST_MILLIS = 30_000;

    private final double share;

    /** When all the work so far will have been paid for. */
    private long paidAt = Long.MIN_VALUE / 2;

    Budget(double share) {
        this.share = share;
    }

    void spend(long start, long end) {
        paidAt = Math.max(paidAt, start) + (long) ((end - start) / share);
    }

    /** When more work may start. */
    long notBefore() {
        return paidAt - BURST_MILLIS;
    }
}
