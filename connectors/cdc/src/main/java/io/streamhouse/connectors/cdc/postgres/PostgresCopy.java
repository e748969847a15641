package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.TableCopy;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.postgres.shape.Shapes;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.connectors.cdc.postgres.value.CopyText;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/** Publishes a table, waits for its writers, and reads it with {@code COPY}: in one snapshot, unless it is interrupted. */
final class PostgresCopy extends TableCopy<TableShape, LoggedChange> {
    private static final long WRITERS_POLL_MILLIS = 50;
    private static final String TREE =
            "SELECT CAST(? AS bigint)::oid UNION SELECT relid::oid FROM pg_partition_tree(CAST(? AS bigint)::oid::regclass)";

    private final IngestContext context;
    private final RowMapping mapping;
    private final PostgresUrl url;

    /** The table whose blocks the cursor counts. */
    private TableShape read;

    private @Nullable BlockCursor cursor;
    private @Nullable TableWriter writer;

    PostgresCopy(IngestContext context, PostgresUrl url, RowMapping mapping, Generation generation) {
        super(context, mapping.shape().name(), generation);
        this.context = context;
        this.url = url;
        this.mapping = mapping;
        read = mapping.shape();
    }

    /** Asks the source's statistics how many rows there are, or guesses from the size. */
    void estimate(Link other) throws SQLException {
        long[] oids = Stream.concat(Stream.of(mapping.shape().oid()), mapping.shape().partitions().keySet().stream())
                .mapToLong(Long::longValue)
                .toArray();
        expect(other.query("""
                SELECT sum(greatest(reltuples::bigint, pg_stat_get_live_tuples(oid))) FROM pg_class
                WHERE relkind = 'r' AND oid = ANY (CAST(? AS bigint[])::oid[])""", row -> row.getLong(1), (Object) oids).get(0));
    }

    @Override
    protected Result<TableShape, LoggedChange> copy() throws SQLException, InterruptedException {
        cursor = resumedAt(BlockCursor.class).orElse(null);
        while (true) {
            try (Link source = Link.open(url, Duration.ZERO)) {
                onCancel(source::cancel);
                lock(source);
                LockWatch watch = LockWatch.start(url, source);
                try (watch) {
                    return copy(source);
                } catch (SQLException e) {
                    if (!watch.gaveWay()) {
                        throw e;
                    }
                    gaveWay();
                }
            }
        }
    }

    private void lock(Link source) throws SQLException, InterruptedException {
        publish(source);
        holdLog();
        // A transaction that wrote to the table before this point is missing from the log or from the spool, so the
        // snapshot has to see it. The second round is for those that were prepared meanwhile, which changes their id.
        awaitWriters(source, "true");
        awaitWriters(source, "pid IS NULL");
        // The lock comes before the snapshot, since TRUNCATE and rewrites make a table look empty to older snapshots.
        source.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK TABLE "
                + mapping.shape().ownRows() + " IN ACCESS SHARE MODE");
    }

    private Result<TableShape, LoggedChange> copy(Link source) throws SQLException, InterruptedException {
        CopySnapshot snapshot = CopySnapshot.take(source);
        TableShape shape = confirmShape(source);
        BlockCursor resumed = cursor;
        // The blocks that were read must still be the same ones, and no rows may have come or gone unlogged.
        if (shape.membership() == 0
                || (resumed != null
                        && (shape.fileNode() != read.fileNode()
                                || !shape.partitions().equals(read.partitions())
                                || read.outdatedBy(shape).isPresent()))) {
            throw new Overtaken();
        }
        read = shape;
        TableWriter rows = writer == null ? createWriter() : writer;
        writer = rows;
        Stamp stamp = new Stamp(snapshot.position(), snapshot.timeMicros());
        if (resumed != null) {
            copyRows(source, resumed.writtenSince(), rows, stamp);
        }
        long blocks = blocks(source);
        for (BlockCursor at = resumed == null ? new BlockCursor(snapshot, 0) : resumed;
                at.block() < blocks;
                at = at.next()) {
            cursor = at;
            copyRows(source, at.range(blocks), rows, stamp);
            if (at.next().block() < blocks) {
                checkpoint(rows, mapping.with(shape), at.next());
            }
        }
        source.execute("COMMIT");
        rows.flush();
        return new Result<>(rows, shape, resumed == null ? snapshot : new ResumedSnapshot(resumed.first(), snapshot));
    }

    private long blocks(Link source) throws SQLException {
        long oid = mapping.shape().oid();
        return source.query(
                        "SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int FROM (" + TREE
                                + ") tree(oid)",
                        row -> row.getLong(1),
                        oid,
                        oid)
                .get(0);
    }

    private void copyRows(Link source, String condition, TableWriter writer, Stamp stamp)
            throws SQLException, InterruptedException {
        TableShape shape = mapping.shape();
        String columns = shape.columns().stream()
                .map(column -> Link.quote(column.name()))
                .collect(Collectors.joining(", "));
        CopyOut rows = source.copy()
                .copyOut(
                        "COPY (SELECT " + columns + " FROM " + shape.ownRows() + " WHERE " + condition + ") TO STDOUT");
        for (byte[] row = rows.readFromCopy(); row != null; row = rows.readFromCopy()) {
            insert(writer, mapping.row(CopyText.fields(row, shape.columns().size())), stamp);
        }
    }

    private void publish(Link source) throws SQLException {
        TableShape shape = confirmShape(source);
        if (shape.membership() == 0) {
            // Looked at again under the lock that adding takes: it must never be published without an identity.
            source.transaction("BEGIN", () -> {
                new Publication(source, context.source().handle()).add(shape.name());
                return confirmShape(source);
            });
        }
    }

    private TableShape confirmShape(Link source) throws SQLException {
        return Shapes.one(source, context.source().handle(), mapping.shape().oid())
                .filter(now -> now.refusal() == null && now.sameStructure(mapping.shape()))
                .orElseThrow(Overtaken::new);
    }

    private void awaitWriters(Link source, String condition) throws SQLException, InterruptedException {
        Set<String> writers = writers(source, condition);
        while (!writers.isEmpty()) {
            TimeUnit.MILLISECONDS.sleep(WRITERS_POLL_MILLIS);
            writers.retainAll(writers(source, condition));
            waitingForWriters(!writers.isEmpty());
        }
    }

    private Set<String> writers(Link source, String condition) throws SQLException {
        long oid = mapping.shape().oid();
        return new HashSet<>(source.query(
                "SELECT virtualtransaction FROM pg_locks WHERE granted AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')"
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND relation IN ("
                        + TREE + ") AND " + condition,
                row -> row.getString(1),
                oid,
                oid));
    }
}
