package io.streamhouse.sql;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.history.PastVersion;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one generation's changelog as a DuckDB table, with one row for each change. It only grows, and a query
 * picks its own range of offsets, so queries at different cuts and lake snapshots share it.
 *
 * <p>A row is the version that its change made, with the time of its commit. Given a {@link Versioning}, it is instead the
 * version that the change replaced, with its period.
 */
final class TailTable {
    private static final Duration LOCK_POLL = Duration.ofMillis(50);

    private final Database database;
    private final Generation generation;
    private final @Nullable Versioning versioning;
    private final String name;
    private final long start;
    private final ReentrantLock loading = new ReentrantLock();
    private final AtomicLong end;
    private volatile long lastReplacement = -1;
    private volatile boolean broken;
    private boolean created;

    TailTable(Database database, Generation generation, @Nullable Versioning versioning, String name, long start) {
        this.versioning = versioning;
        this.database = database;
        this.generation = generation;
        this.name = name;
        this.start = start;
        this.end = new AtomicLong(start);
    }

    /** Whether the table's columns are those of the generation at another cut. */
    boolean holds(Generation other, @Nullable Versioning otherVersioning) {
        return generation.equals(other) && Objects.equals(versioning, otherVersioning);
    }

    long start() {
        return start;
    }

    long end() {
        return end.get();
    }

    /** Whether a failed load has left it unknown which changes the table holds. */
    boolean isBroken() {
        return broken;
    }

    /**
     * Loads what is missing before the point. What was read before a cancellation or a failure of the log is kept.
     *
     * @return false if another query's load broke the table first
     */
    boolean extend(HotStore hot, TablePoint to, Cancellation cancellation) throws SQLException {
        if (end() >= to.offset()) {
            return true;
        }
        lock(cancellation);
        try {
            if (broken) {
                return false;
            }
            if (end() < to.offset()) {
                load(hot.table(generation), to, cancellation);
            }
            return true;
        } finally {
            loading.unlock();
        }
    }

    private void lock(Cancellation cancellation) {
        try {
            while (!loading.tryLock(LOCK_POLL.toMillis(), TimeUnit.MILLISECONDS)) {
                cancellation.check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failures.stopping();
        }
    }

    private void load(HotTable log, TablePoint to, Cancellation cancellation) throws SQLException {
        boolean settled = false;
        try (DuckDBConnection connection = database.connect()) {
            if (!created) {
                Database.execute(
                        connection,
                        "CREATE TABLE " + table()
                                + " (log_offset BIGINT, replaces BOOLEAN, tombstone BOOLEAN,"
                                + " micros BIGINT, end_micros BIGINT, "
                                + StoredRows.definitions(generation.schema().columns()) + ")");
                created = true;
            }
            try (DuckDBAppender appender = connection.createAppender("memory", "main", name)) {
                Load load = new Load(appender, end());
                RuntimeException stopped = null;
                try {
                    Changelog.read(log, end(), to, change -> {
                        cancellation.check();
                        load.append(change);
                    });
                    load.reached = to.offset();
                } catch (RuntimeException e) {
                    stopped = e;
                }
                if (load.failure != null) {
                    throw load.failure;
                }
                appender.flush();
                end.set(load.reached);
                settled = true;
                if (stopped != null) {
                    throw stopped;
                }
            }
        } finally {
            broken = !settled;
        }
    }

    /** Whether a change from this offset on may have replaced a row. If none did, the tail only adds rows. */
    boolean replacesFrom(long offset) {
        return lastReplacement >= offset;
    }

    /** A query for every row of the range, with stored columns, {@code log_offset}, {@code micros} and {@code end_micros}. */
    String changes(OffsetRange range) {
        return "FROM " + table() + " WHERE " + within(range);
    }

    /** A query for the last version of each key that the range changes and does not delete. */
    String lastVersions(OffsetRange range, String selection) {
        String rows = "SELECT " + selection + " FROM (FROM " + table() + " WHERE NOT tombstone AND " + within(range)
                + ") AS kept";
        if (!replacesFrom(range.from())) {
            return rows;
        }
        return rows + " ANTI JOIN (SELECT " + keys() + ", max(log_offset) AS last_offset " + replacements(range)
                + " GROUP BY ALL) AS later ON " + sameKey("later") + " AND kept.log_offset < later.last_offset";
    }

    /** A join that removes, from a relation named {@code kept} with stored columns, the keys that the range replaces. */
    String withoutReplaced(OffsetRange range) {
        return replacesFrom(range.from()) ? " ANTI" + joinReplaced(range) : "";
    }

    /** The same join, for the caller to say its kind before. */
    String joinReplaced(OffsetRange range) {
        return " JOIN (SELECT " + keys() + " " + replacements(range) + ") AS replaced ON " + sameKey("replaced");
    }

    void drop() throws SQLException {
        try (DuckDBConnection connection = database.connect()) {
            Database.execute(connection, "DROP TABLE IF EXISTS " + table());
        }
    }

    /** An insert finds no row of its key, so it hides nothing. That keeps the joins small after a first copy. */
    private String replacements(OffsetRange range) {
        return "FROM " + table() + " WHERE replaces AND " + within(range);
    }

    private String keys() {
        return generation.schema().key().stream().map(StoredRows::column).collect(Collectors.joining(", "));
    }

    private String sameKey(String other) {
        return generation.schema().key().stream()
                .map(StoredRows::column)
                .map(column -> "kept." + column + " = " + other + "." + column)
                .collect(Collectors.joining(" AND "));
    }

    private static String within(OffsetRange range) {
        return "log_offset >= " + range.from() + " AND log_offset < " + range.to();
    }

    private String table() {
        return "memory.main." + name;
    }

    /** One pass over the log. */
    private final class Load {
        private final DuckDBAppender appender;
        private long reached;
        private @Nullable SQLException failure;

        Load(DuckDBAppender appender, long from) {
            this.appender = appender;
            this.reached = from;
        }

        void append(Changelog.Change change) {
            boolean replaces = change.before() != null;
            try {
                if (versioning == null) {
                    append(change, change.after().values(), change.after().timeMicros(), null);
                } else {
                    PastVersion past = versioning.replacedBy(change);
                    if (past != null) {
                        append(change, past.values(), past.fromMicros(), past.toMicros());
                    }
                }
            } catch (SQLException | RuntimeException e) {
                failure = e instanceof SQLException refused ? refused : new SQLException(e);
                throw new IllegalStateException(e);
            }
            if (replaces) {
                lastReplacement = change.offset();
            }
            reached = change.offset() + 1;
        }

        private void append(Changelog.Change change, @Nullable Object[] values, long micros, @Nullable Long endMicros)
                throws SQLException {
            appender.beginRow()
                    .append(change.offset())
                    .append(change.before() != null)
                    .append(change.after().tombstone())
                    .append(micros)
                    .append(endMicros);
            StoredRows.append(appender, generation.schema().columns(), values);
            appender.endRow();
        }
    }
}
