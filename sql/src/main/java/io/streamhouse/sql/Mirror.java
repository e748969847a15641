package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * One generation's rows at one offset, as a DuckDB table in a scratch file. It only moves forwards, a transaction at a time, so a
 * query that has taken DuckDB's snapshot of it keeps the rows of its own cut. Safe to share between threads.
 */
final class Mirror {
    /** Small groups let the delete of a few keys pass over most of the table. */
    private static final int ROW_GROUP_ROWS = 16_384;

    private static final long LOCK_PATIENCE_MILLIS = 50;
    private static final int MOST_BYTES_A_STEP = 32 << 20;

    /** A key's last version in a step, and whether the table had the key before it. */
    private record Net(boolean existed, Version last) {}

    private final Generation generation;
    private final HotStore hot;
    private final String name;
    private final Path file;
    private final DuckDBConnection connection;
    private final Lock lock = new ReentrantLock();
    private volatile long offset = Long.MAX_VALUE;
    private final AtomicLong changedRows = new AtomicLong();
    private volatile long loadedRows;
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean broken;

    /** Takes the connection for its own. */
    Mirror(Generation generation, HotStore hot, DuckDBConnection connection, Path directory, long number) {
        this.generation = generation;
        this.hot = hot;
        this.connection = connection;
        this.name = "mirror$" + number;
        this.file = directory.resolve(number + ".duckdb").toAbsolutePath();
    }

    /** Fills it from a scan that has a tail, which may be empty. */
    void load(Relation.Scan scan) throws SQLException, IOException {
        TableSchema schema = generation.schema();
        long reached = requireNonNull(scan.plan().tail()).to().offset();
        Database.execute(connection, """
                ATTACH %s AS %s (RECOVERY_MODE 'no_wal_writes', ROW_GROUP_SIZE %s, STORAGE_VERSION 'latest'); USE %2$s;
                CREATE TABLE live (%s); CREATE TABLE gone (%s); CREATE TABLE state AS SELECT CAST(%s AS BIGINT) AS reached
                """.formatted(
                        SqlText.string(file.toString()),
                        SqlText.name(name),
                        ROW_GROUP_ROWS,
                        StoredRows.definitions(schema.columns()),
                        StoredRows.definitions(schema.keyColumns()),
                        reached));
        if (!scan.isEmpty()) {
            try (Statement insert = connection.createStatement()) {
                loadedRows =
                        insert.executeLargeUpdate("INSERT INTO live " + scan.storedRows(new Worker(connection, name)));
            }
        }
        Database.execute(connection, "CHECKPOINT");
        bytes.set(Files.size(file));
        offset = reached;
    }

    Generation generation() {
        return generation;
    }

    /** Until it is loaded, this is past every cut. */
    long offset() {
        return offset;
    }

    long bytes() {
        return bytes.get();
    }

    /** Whether it has failed, or holds so many replaced rows, uncompressed, that it is to be made anew. */
    boolean isWorn(long mostChangedRows) {
        return broken || changedRows.get() > Math.min(mostChangedRows, Math.max(ROW_GROUP_ROWS * 4L, loadedRows / 2));
    }

    /** A query for these first columns of the rows at the point, valid in the worker's transaction; null if it cannot give them. */
    @Nullable
    String read(TablePoint point, List<Column> columns, Worker worker) throws SQLException {
        try {
            if (!lock.tryLock(LOCK_PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
                return null;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failures.stopping();
        }
        try (Statement statement = worker.connection().createStatement()) {
            if (!advance(point)) {
                return null;
            }
            // A transaction takes its snapshot of a database when it first reads it.
            try (ResultSet state = statement.executeQuery("FROM " + SqlText.name(name) + ".main.state")) {
                return state.next() && state.getLong(1) == point.offset()
                        ? "SELECT " + StoredRows.selection(columns) + " FROM " + SqlText.name(name) + ".main.live"
                        : null;
            }
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether it now stands at the point. A failure only ends its use: the lake and the tail have the same rows. */
    boolean advance(TablePoint point) {
        lock.lock();
        try {
            if (!broken && offset < point.offset()) {
                apply(changesUpTo(point), point.offset());
                offset = point.offset();
            }
        } catch (SQLException | RuntimeException e) {
            broken = true;
            Mirrors.LOG.info("The mirror of generation {} is given up: {}", generation.id(), e.toString());
        } finally {
            lock.unlock();
        }
        return !broken && offset == point.offset();
    }

    private Map<Key, Net> changesUpTo(TablePoint point) {
        Map<Key, Net> changes = new HashMap<>();
        long[] held = {0};
        Changelog.read(hot.table(generation), offset, point, change -> {
            Version before = change.before();
            held[0] += weight(change.after().values());
            if (held[0] > MOST_BYTES_A_STEP) {
                throw new IllegalStateException("it is too far behind");
            }
            changes.merge(
                    Key.of(generation.schema(), change.after().values()),
                    new Net(before != null && !before.tombstone(), change.after()),
                    (first, later) -> new Net(first.existed(), later.last()));
        });
        return changes;
    }

    private static long weight(@Nullable Object value) {
        if (value instanceof Object[] row) {
            return weight(Arrays.asList(row));
        }
        if (value instanceof List<?> list) {
            long sum = 0;
            for (Object each : list) {
                sum += weight(each);
            }
            return sum;
        }
        return 24L
                + (value instanceof String text ? text.length() : value instanceof byte[] binary ? binary.length : 0);
    }

    private void apply(Map<Key, Net> changes, long reached) throws SQLException {
        TableSchema schema = generation.schema();
        List<@Nullable Object[]> gone = changes.values().stream()
                .filter(Net::existed)
                .<@Nullable Object[]>map(each -> schema.key().stream()
                        .map(index -> each.last().values()[index])
                        .toArray())
                .toList();
        List<@Nullable Object[]> added = changes.values().stream()
                .map(Net::last)
                .filter(last -> !last.tombstone())
                .<@Nullable Object[]>map(Version::values)
                .toList();
        Database.execute(connection, "BEGIN");
        if (!gone.isEmpty()) {
            append("gone", schema.keyColumns(), gone);
            String sameKey = IntStream.range(0, schema.key().size())
                    .mapToObj(index -> "live." + StoredRows.column(schema.key().get(index)) + " = gone."
                            + StoredRows.column(index))
                    .collect(Collectors.joining(" AND "));
            try (Statement delete = connection.createStatement()) {
                if (delete.executeLargeUpdate("DELETE FROM live USING gone WHERE " + sameKey) != gone.size()) {
                    throw new IllegalStateException("it does not have the rows that the log replaces");
                }
            }
        }
        append("live", schema.columns(), added);
        Database.execute(
                connection,
                (gone.isEmpty() ? "" : "DELETE FROM gone; ") + "UPDATE state SET reached = " + reached + "; COMMIT");
        changedRows.addAndGet(Math.max(gone.size(), added.size()));
        bytes.addAndGet(added.stream().mapToLong(Mirror::weight).sum());
    }

    private void append(String table, List<Column> columns, List<@Nullable Object[]> rows) throws SQLException {
        if (!rows.isEmpty()) {
            StoredRows.append(connection.createAppender(name, "main", table), columns, rows);
        }
    }

    /** From any thread; ends a load. */
    void interrupt() {
        DriverFaults.interrupt(connection);
    }

    /** No query may be using it. */
    void drop(Database database) throws SQLException, IOException {
        connection.close();
        try (DuckDBConnection other = database.connect()) {
            Database.execute(other, "DETACH DATABASE IF EXISTS " + SqlText.name(name));
        } finally {
            Files.deleteIfExists(file);
        }
    }
}
