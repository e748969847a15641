package io.streamhouse.connectors.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.connectors.cdc.capture.Pulse;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Writes markers into the source's own log. A marker that comes back proves that the stream is alive and has everything
 * committed before it. It needs no table.
 */
final class Markers implements Pulse.Beat, AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final String handle;
    private final Link link;

    Markers(PostgresUrl url, String handle) throws SQLException {
        this.handle = handle;
        link = Link.open(url, PATIENCE);
    }

    /** The SYNC that one of our markers was written after. */
    static long sync(Message.Marker marker) {
        return Long.parseLong(new String(marker.content(), UTF_8));
    }

    @Override
    public void run(long sync) throws SQLException {
        link.finds("SELECT pg_logical_emit_message(true, ?, CAST(? AS text))", handle, Long.toString(sync));
    }

    @Override
    public void close() {
        link.abort();
    }
}
