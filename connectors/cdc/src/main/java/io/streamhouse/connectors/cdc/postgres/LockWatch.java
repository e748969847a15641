package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a reader's connection once DDL waits for its lock, since every statement on the table queues behind that DDL. It has
 * a thread of its own, because the reader may be throttled or in a long scan.
 */
final class LockWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LockWatch.class);
    private static final long POLL_MILLIS = 500;
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final String BLOCKED =
            "SELECT FROM pg_locks WHERE CASE WHEN NOT granted AND locktype = 'relation' THEN ? = ANY (pg_blocking_pids(pid)) END";

    private final PostgresUrl url;
    private final Link reader;
    private final int readerPid;
    private final Thread thread = new Thread(this::run, "lock-watch");
    private volatile boolean closed;
    private volatile boolean gaveWay;

    private LockWatch(PostgresUrl url, Link reader, int readerPid) {
        this.url = url;
        this.reader = reader;
        this.readerPid = readerPid;
    }

    /** The reader must hold its lock already. One that is done in a moment costs no second connection. */
    static LockWatch start(PostgresUrl url, Link reader) throws SQLException {
        LockWatch watch = new LockWatch(
                url,
                reader,
                reader.query("SELECT pg_backend_pid()", row -> row.getInt(1)).get(0));
        watch.thread.setDaemon(true);
        watch.thread.start();
        return watch;
    }

    /** Whether this has ended the reader's connection. */
    boolean gaveWay() {
        return gaveWay;
    }

    private void run() {
        try {
            while (pause()) {
                try (Link link = Link.open(url, PATIENCE)) {
                    watch(link);
                } catch (SQLException e) {
                    LOG.debug("The source's locks could not be read", e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void watch(Link link) throws SQLException, InterruptedException {
        do {
            if (link.finds(BLOCKED, readerPid) && !closed) {
                gaveWay = true;
                reader.cancel();
            }
        } while (pause());
    }

    /** Returns whether there is still something to watch. */
    private boolean pause() throws InterruptedException {
        TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
        return !closed && !gaveWay;
    }

    @Override
    public void close() {
        closed = true;
    }
}
