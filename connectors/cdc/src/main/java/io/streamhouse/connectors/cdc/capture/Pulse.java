package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Progress;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the catalog's orders and reports progress, and beats a few times each second and once for each SYNC. A beat
 * gives the log's reader a proof that it has everything committed so far, which a server's heartbeat does not.
 */
public final class Pulse implements AutoCloseable {
    /** Is called by one thread at a time. */
    public interface Beat {
        /** The SYNC is the last that was asked for before this call. */
        void run(long sync) throws SQLException;
    }

    private final IngestContext context;
    private final Supplier<Progress> progress;
    private final Beat beat;
    private final Thread thread = new Thread(this::run, "source-pulse");
    private volatile Orders orders = Orders.NONE;
    private volatile @Nullable Exception failure;

    private Pulse(IngestContext context, Supplier<Progress> progress, Beat beat) {
        this.context = context;
        this.progress = progress;
        this.beat = beat;
    }

    public static Pulse start(IngestContext context, Supplier<Progress> progress, Beat beat) {
        Pulse pulse = new Pulse(context, progress, beat);
        pulse.thread.setDaemon(true);
        pulse.thread.start();
        return pulse;
    }

    Orders orders() {
        return orders;
    }

    /** Throws what stopped the pulse, if anything has. */
    void check() throws SQLException {
        Exception failed = failure;
        if (failed instanceof SQLException source) {
            throw source;
        }
        if (failed instanceof RuntimeException other) {
            throw other;
        }
    }

    /** Beats now. From any thread. */
    public synchronized void beat() {
        try {
            beat.run(orders.sync());
        } catch (SQLException e) {
            failure = e;
        }
    }

    private void run() {
        try {
            Progress reported = null;
            while (failure == null && !Thread.currentThread().isInterrupted()) {
                orders = context.catalog().awaitOrders(context.writer(), orders, orders.idleCutMillis());
                beat();
                Progress now = progress.get();
                if (!now.equals(reported)) {
                    context.catalog().reportProgress(context.writer(), now);
                    reported = now;
                }
            }
        } catch (RuntimeException e) {
            failure = e;
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
