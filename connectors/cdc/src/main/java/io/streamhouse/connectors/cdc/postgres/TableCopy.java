package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.shape.Shapes;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.connectors.cdc.postgres.value.CopyText;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/**
 * Copies one table into a new generation, on a thread and a connection of its own, while the log runs on. Every change
 * to the table is either seen by the copy's snapshot, or is logged after {@link #needsLog} has turned true.
 */
final class TableCopy implements Runnable {
    /** The copied rows, the table as the snapshot saw it, and the snapshot. */
    record Result(TableWriter writer, TableShape shape, CopySnapshot snapshot) {}

    /** The table is no longer what the copy was planned for. */
    static final class Overtaken extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Overtaken() {
            super("it changed before its copy began");
        }
    }

    private static final long WRITERS_POLL_MILLIS = 50;
    private static final String TREE =
            "SELECT CAST(? AS bigint)::oid UNION SELECT relid::oid FROM pg_partition_tree(CAST(? AS bigint)::oid::regclass)";

    private final IngestContext context;
    private final RowMapping mapping;
    private final Generation generation;
    private final CompletableFuture<Result> result = new CompletableFuture<>();
    private final AtomicLong copiedRows = new AtomicLong();
    private volatile long estimatedRows;
    private volatile boolean needsLog;
    private volatile boolean waitingForWriters;
    private volatile @Nullable Link link;

    TableCopy(IngestContext context, RowMapping mapping, Generation generation) {
        this.context = context;
        this.mapping = mapping;
        this.generation = generation;
    }

    CompletableFuture<Result> result() {
        return result;
    }

    boolean needsLog() {
        return needsLog;
    }

    Progress.Copy progress() {
        return new Progress.Copy(copiedRows.get(), estimatedRows);
    }

    Optional<String> notice() {
        return waitingForWriters
                ? Optional.of("The copy of " + mapping.shape().name()
                        + " waits for transactions that have written to it to end.")
                : Optional.empty();
    }

    /** Asks the source's statistics how many rows there are, or guesses from the size. */
    void estimate(Link other) throws SQLException {
        long[] oids = Stream.concat(Stream.of(mapping.shape().oid()), mapping.shape().partitions().keySet().stream())
                .mapToLong(Long::longValue)
                .toArray();
        estimatedRows = other.query("""
                SELECT sum(greatest(reltuples::bigint, pg_stat_get_live_tuples(oid))) FROM pg_class
                WHERE relkind = 'r' AND oid = ANY (CAST(? AS bigint[])::oid[])""", row -> row.getLong(1), (Object) oids).get(0);
    }

    void cancel() {
        Link open = result.cancel(false) ? link : null;
        if (open != null) {
            open.cancel();
        }
    }

    @Override
    public void run() {
        if (result.isDone()) {
            return;
        }
        try (Link opened = Link.open(context.url(), Duration.ZERO)) {
            link = opened;
            if (!result.isDone()) {
                result.complete(copy(opened));
            }
        } catch (SQLException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            result.completeExceptionally(e);
        }
    }

    private Result copy(Link source) throws SQLException, InterruptedException {
        publish(source);
        needsLog = true;
        // A transaction that wrote to the table before this point is missing from the log or from the spool, so the
        // snapshot has to see it. The second round is for those that were prepared meanwhile, which changes their id.
        awaitWriters(source, "true");
        awaitWriters(source, "pid IS NULL");
        // The lock comes before the snapshot, since TRUNCATE and rewrites make a table look empty to older snapshots.
        source.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK TABLE "
                + mapping.shape().ownRows() + " IN ACCESS SHARE MODE");
        CopySnapshot snapshot = CopySnapshot.take(source);
        TableShape shape = confirmShape(source);
        if (shape.membership() == 0) {
            throw new Overtaken();
        }
        TableWriter writer =
                TableWriter.create(context.hot(), generation, context.writer().epoch());
        Stamp stamp = new Stamp(snapshot.position(), snapshot.timeMicros());
        String columns = shape.columns().stream()
                .map(column -> Link.quote(column.name()))
                .collect(Collectors.joining(", "));
        CopyOut rows = source.copy().copyOut("COPY (SELECT " + columns + " FROM " + shape.ownRows() + ") TO STDOUT");
        for (byte[] row = rows.readFromCopy(); row != null; row = rows.readFromCopy()) {
            writer.insert(mapping.row(CopyText.fields(row, shape.columns().size())), stamp);
            copiedRows.incrementAndGet();
        }
        source.execute("COMMIT");
        writer.flush();
        return new Result(writer, shape, snapshot);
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
            waitingForWriters = !writers.isEmpty();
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
