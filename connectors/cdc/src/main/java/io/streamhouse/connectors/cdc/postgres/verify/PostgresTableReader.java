package io.streamhouse.connectors.cdc.postgres.verify;

import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.verify.Bracket;
import io.streamhouse.connectors.cdc.verify.TableReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table at one snapshot, a range of pages at a time. It lets go of the table's lock after each range, so DDL, and
 * whoever queues behind that, waits for one range at most.
 */
public final class PostgresTableReader implements TableReader {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long CHUNK_PAGES = 1024;
    private static final long POLL_MILLIS = 10;
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final String POSITION = "SELECT pg_current_wal_insert_lsn() - '0/0'";

    /** Takes the table's oid. Locks nothing. */
    private static final String TREE = """
            WITH RECURSIVE tree(oid) AS (
              SELECT CAST(? AS bigint)::oid
              UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid JOIN pg_class c ON c.oid = inhrelid AND relispartition)
            """;

    private record Found(long oid, TableName name, boolean partitioned) {
        String ownRows() {
            return (partitioned ? "" : "ONLY ") + Link.quote(name);
        }
    }

    private final Egress egress;
    private final SourceSpec source;

    public PostgresTableReader(SourceSpec source, Egress egress) {
        this.egress = egress;
        this.source = source;
    }

    @Override
    public Bracket read(
            TableName table, List<Column> columns, Consumer<@Nullable Object[]> rows, Runnable checkCancelled) {
        PostgresUrl url = PostgresUrl.parse(source.url(), egress);
        try (Link link = Link.open(url, PATIENCE)) {
            return read(link, find(link, table), columns, rows, checkCancelled);
        } catch (SQLException e) {
            if (PostgresErrors.isOutage(e)) {
                throw PostgresErrors.explain(url, e);
            }
            throw new Changed(PostgresErrors.message(e));
        }
    }

    private static Bracket read(
            Link link, Found table, List<Column> columns, Consumer<@Nullable Object[]> rows, Runnable checkCancelled)
            throws SQLException {
        long seen = number(link, POSITION);
        awaitCommitting(link, table, checkCancelled);
        link.execute("SET lock_timeout = '500ms'; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SAVEPOINT chunk");
        // The lock comes before the snapshot, since TRUNCATE and rewrites make a table look empty to older snapshots.
        lock(link, table, checkCancelled);
        long mayHaveSeen = number(link, POSITION);
        TableReader.requireColumns(
                columns, columnNames(link, table, "true"), columnNames(link, table, "attgenerated = ''"));
        List<String> files = files(link, table);
        long pages = number(
                link,
                TREE + "SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int FROM tree",
                table.oid());
        for (long page = 0; page < pages; page += CHUNK_PAGES) {
            lock(link, table, checkCancelled);
            if (!files.equals(files(link, table))) {
                throw new Changed("it was rewritten while it was read");
            }
            String range = " t WHERE t.ctid >= '(" + page + ",0)' AND t.ctid < '(" + (page + CHUNK_PAGES) + ",0)'";
            BinaryRows.read(link, columns, table.ownRows() + range, rows);
        }
        link.execute("COMMIT");
        return new Bracket(seen, mayHaveSeen);
    }

    private Found find(Link link, TableName table) throws SQLException {
        return link
                .query(
                        """
                        SELECT c.oid, nspname, relkind = 'p' FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                        WHERE relname = ? AND relkind IN ('r', 'p')""",
                        row -> new Found(
                                row.getLong(1), new TableName(row.getString(2), table.table()), row.getBoolean(3)),
                        table.table())
                .stream()
                .filter(found -> source.localName(found.name()).equals(table))
                .findAny()
                .orElseThrow(() -> new Changed("the source has no such table"));
    }

    /**
     * A commit is in the log a little before snapshots see it, or long before if it waits for a standby. Until then it
     * keeps its locks and stays in one statement, so an open transaction that is idle or moves on is not waited for.
     */
    private static void awaitCommitting(Link link, Found table, Runnable checkCancelled) throws SQLException {
        String query = TREE + """
                SELECT concat(virtualtransaction, ' ', query_start) FROM pg_locks l LEFT JOIN pg_stat_activity USING (pid)
                WHERE granted AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock') AND relation IN (SELECT oid FROM tree)
                  AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
                  AND coalesce(state, '') NOT LIKE 'idle in transaction%'""";
        Set<String> writers = new HashSet<>(link.query(query, row -> row.getString(1), table.oid()));
        while (!writers.isEmpty()) {
            checkCancelled.run();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            writers.retainAll(link.query(query, row -> row.getString(1), table.oid()));
        }
    }

    /** Gives up the lock, if it is held, and takes it again. The snapshot stays. */
    private static void lock(Link link, Found table, Runnable checkCancelled) throws SQLException {
        while (true) {
            checkCancelled.run();
            try {
                link.execute("ROLLBACK TO chunk; LOCK TABLE " + table.ownRows() + " IN ACCESS SHARE MODE");
                return;
            } catch (SQLException e) {
                if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                    throw e;
                }
            }
        }
    }

    private static List<String> columnNames(Link link, Found table, String condition) throws SQLException {
        return link.query(
                "SELECT attname FROM pg_attribute WHERE attrelid = CAST(? AS bigint)::oid AND attnum > 0 AND NOT attisdropped AND "
                        + condition,
                row -> row.getString(1),
                table.oid());
    }

    /** As they are now, not at the snapshot. */
    private static List<String> files(Link link, Found table) throws SQLException {
        return link.query(
                TREE + "SELECT concat(oid::regclass, ' ', pg_relation_filenode(oid)) FROM tree ORDER BY oid",
                row -> row.getString(1),
                table.oid());
    }

    private static long number(Link link, String query, Object... parameters) throws SQLException {
        return link.query(query, row -> row.getLong(1), parameters).get(0);
    }
}
