package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens snapshots of one table on a link, and finds where they lie in the log. */
final class ReadViews implements AutoCloseable {
    /** Is called between tries, and may throw. */
    interface Waiting {
        void pause() throws InterruptedException;
    }

    private static final int LOCK_WAIT_TIMEOUT = 1205;
    /** After a lock that was not granted, the table's writers are left in peace for this many pauses. */
    private static final int PAUSES_AFTER_LOCK = 200;

    private static final long WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final String LOCKS =
            " FROM performance_schema.metadata_locks WHERE OBJECT_SCHEMA = ? AND OBJECT_NAME = ?";

    private final MySqlServer server;
    private final MySqlLink link;
    private final TableName table;
    private final Waiting waiting;
    private @Nullable MySqlLink watcher;
    private boolean watching = true;
    private boolean seesThreads = true;
    private long watchedNanos = System.nanoTime();

    ReadViews(MySqlServer server, MySqlLink link, TableName table, Waiting waiting) {
        this.server = server;
        this.link = link;
        this.table = table;
        this.waiting = waiting;
    }

    /** Whether the user can see who holds locks, as this query's own lock shows. */
    static boolean seesLocks(MySqlLink link) throws SQLException {
        try {
            return link.finds("SELECT 1" + LOCKS, "performance_schema", "metadata_locks");
        } catch (SQLException e) {
            if (MySqlErrors.isOutage(e)) {
                throw e;
            }
            return false;
        }
    }

    /** Holds up nobody, if the server allows that. */
    ReadView open() throws SQLException, InterruptedException {
        return seesLocks(link) ? afterWriters(server.end(link)) : underLock();
    }

    /** A transaction is logged before it is visible, and keeps its locks until then. The position is the log's end. */
    ReadView afterWriters(long position) throws SQLException, InterruptedException {
        Set<String> writers = writers();
        while (!writers.isEmpty()) {
            waiting.pause();
            writers.retainAll(writers());
        }
        return begin(position);
    }

    private Set<String> writers() throws SQLException {
        return new HashSet<>(link.query(
                "SELECT CONCAT_WS(' ', OWNER_THREAD_ID, OWNER_EVENT_ID, OBJECT_INSTANCE_BEGIN)" + LOCKS
                        + " AND LOCK_STATUS = 'GRANTED' AND LOCK_TYPE IN ('SHARED_WRITE', 'SHARED_WRITE_LOW_PRIO', 'SHARED_NO_READ_WRITE', 'EXCLUSIVE')",
                row -> row.getString(1),
                table.schema(),
                table.table()));
    }

    /** Keeps writers out for a moment, so that the snapshot has no change to the table past its first bound. They wait a second at most. */
    ReadView underLock() throws SQLException, InterruptedException {
        try (MySqlLink locker = server.open(MySqlServer.PATIENCE)) {
            locker.execute("SET lock_wait_timeout = 1");
            link.execute("ROLLBACK");
            while (true) {
                try {
                    locker.execute("LOCK TABLES " + MySqlLink.quote(table) + " READ");
                    break;
                } catch (SQLException e) {
                    if (e.getErrorCode() != LOCK_WAIT_TIMEOUT) {
                        throw e;
                    }
                }
                for (int pause = 0; pause < PAUSES_AFTER_LOCK; pause++) {
                    waiting.pause();
                }
            }
            link.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
            long seen = server.end(link);
            locker.execute("UNLOCK TABLES");
            return pin(seen);
        }
    }

    private ReadView begin(long seen) throws SQLException {
        link.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        return pin(seen);
    }

    /** Whether DDL or a flush waits for the snapshot to end, while every statement on the table queues behind it. Call it often. */
    boolean blocksDdl() throws SQLException {
        if (!watching || System.nanoTime() - watchedNanos < WATCH_NANOS) {
            return false;
        }
        if (watcher == null) {
            watcher = server.open(MySqlServer.PATIENCE);
            watching = seesLocks(watcher);
        }
        watchedNanos = System.nanoTime();
        return watching
                && (watcher.finds(
                                "SELECT 1" + LOCKS
                                        + " AND LOCK_STATUS = 'PENDING' AND LOCK_TYPE IN ('EXCLUSIVE', 'SHARED_NO_READ_WRITE')",
                                table.schema(),
                                table.table())
                        || flushWaits(watcher));
    }

    /** It waits for running statements, not for a lock, and the server does not say for whose. */
    private boolean flushWaits(MySqlLink other) throws SQLException {
        try {
            return seesThreads
                    && other.finds(
                            "SELECT 1 FROM performance_schema.threads WHERE PROCESSLIST_STATE = 'Waiting for table flush'");
        } catch (SQLException e) {
            if (MySqlErrors.isOutage(e)) {
                throw e;
            }
            seesThreads = false;
            return false;
        }
    }

    @Override
    public void close() {
        if (watcher != null) {
            watcher.close();
        }
    }

    /** DDL cannot touch the table from here on, so any that the rows show lies before the second bound. */
    private ReadView pin(long seen) throws SQLException {
        link.execute("SELECT * FROM " + MySqlLink.quote(table) + " LIMIT 0");
        return new ReadView(seen, server.end(link), link.nowMicros());
    }
}
