package io.streamhouse.connectors.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes markers into the source's own log: a few each second, and one for each SYNC. A marker that comes back proves
 * that the stream is alive and has everything committed before it, which a heartbeat does not. It needs no table.
 */
final class Markers implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final IngestContext context;
    private final Supplier<Progress> progress;
    private final Link link;
    private final Thread thread = new Thread(this::run, "postgres-markers");
    private volatile Orders orders = Orders.NONE;
    private volatile @Nullable Exception failure;

    private Markers(IngestContext context, Supplier<Progress> progress) throws SQLException {
        this.context = context;
        this.progress = progress;
        link = Link.open(context.url(), PATIENCE);
    }

    static Markers start(IngestContext context, Supplier<Progress> progress) throws SQLException {
        Markers markers = new Markers(context, progress);
        markers.thread.setDaemon(true);
        markers.thread.start();
        return markers;
    }

    /** The SYNC that one of our markers was written after. */
    static long sync(Message.Marker marker) {
        return Long.parseLong(new String(marker.content(), UTF_8));
    }

    Orders orders() {
        return orders;
    }

    /** Throws what stopped the markers, if anything has. */
    void check() throws SQLException {
        Exception failed = failure;
        if (failed instanceof SQLException source) {
            throw source;
        }
        if (failed instanceof RuntimeException other) {
            throw other;
        }
    }

    /** Writes one now. From any thread. */
    synchronized void write() {
        try {
            link.finds(
                    "SELECT pg_logical_emit_message(true, ?, CAST(? AS text))",
                    context.source().handle(),
                    Long.toString(orders.sync()));
        } catch (SQLException e) {
            failure = e;
        }
    }

    private void run() {
        try {
            Progress reported = null;
            while (failure == null && !Thread.currentThread().isInterrupted()) {
                orders = context.catalog().awaitOrders(context.writer(), orders, orders.idleCutMillis());
                write();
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
        link.abort();
    }
}
