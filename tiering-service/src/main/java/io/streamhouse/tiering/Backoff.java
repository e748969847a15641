package io.streamhouse.tiering;

/** Waits that double with each failure in a row, up to a limit. Times are milliseconds on one steady clock. */
final class Backoff {
    private static final long FIRST_MILLIS = 100;

    private final long maxMillis;
    private long waitMillis;
    private long notBefore = Long.MIN_VALUE;

    Backoff(long maxMillis) {
        this.maxMillis = maxMillis;
    }

    /** A failure that took long to come about is also waited out for long, so that it cannot take up a thread. */
    void failed(long now, long tookMillis) {
        waitMillis = Math.min(maxMillis, Math.max(FIRST_MILLIS, 2 * waitMillis));
        notBefore = now + Math.max(waitMillis, Math.min(tookMillis, maxMillis));
    }

    void succeeded() {
        waitMillis = 0;
        notBefore = Long.MIN_VALUE;
    }

    boolean failing() {
        return waitMillis > 0;
    }

    long notBefore() {
        return notBefore;
    }
}
