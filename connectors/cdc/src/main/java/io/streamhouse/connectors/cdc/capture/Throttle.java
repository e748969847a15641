package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.ingest.Orders;
import java.util.concurrent.TimeUnit;

/** Holds a source's copies, together, to its {@code copy_rate}. A change of that takes effect within a second. */
final class Throttle {
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long GRANTS_PER_SECOND = 20;
    private static final long UNLIMITED_GRANT = 10_000;

    private long rowsPerSecond;
    private long askNanos = System.nanoTime();
    private long freeNanos = askNanos;

    /** Waits for its turn, and returns how many rows the caller may then copy. */
    long grant(IngestContext context) throws InterruptedException {
        long rows;
        long waitNanos;
        synchronized (this) {
            long now = System.nanoTime();
            if (now - askNanos >= 0) {
                rowsPerSecond = context.catalog()
                        .awaitOrders(context.writer(), Orders.NONE, 0)
                        .copyRowsPerSecond();
                askNanos = now + SECOND_NANOS;
            }
            if (rowsPerSecond == 0) {
                return UNLIMITED_GRANT;
            }
            rows = Math.max(1, rowsPerSecond / GRANTS_PER_SECOND);
            waitNanos = Math.max(0, freeNanos - now);
            freeNanos = now + waitNanos + rows * SECOND_NANOS / rowsPerSecond;
        }
        TimeUnit.NANOSECONDS.sleep(waitNanos);
        return rows;
    }
}
