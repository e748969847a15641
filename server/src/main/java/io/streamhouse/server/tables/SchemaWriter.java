package io.streamhouse.server.tables;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.CutRecord;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.streams.OpenStreams;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.write.Changes;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.sql.write.StreamDefinitions;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.ForeignWriteException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.LogLostException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one writer of a native schema. Each statement is one transaction with a cut of its own. One that fails on the way
 * is left as a crash would leave it, and undone by the same recovery. Safe to share between threads.
 */
final class SchemaWriter {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaWriter.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    /** One epoch. */
    private record Life(
            Writer writer,
            CutWriter cuts,
            Map<Long, TableWriter> tables,
            OpenStreams streams,
            AtomicReference<@Nullable String> ledger) {}

    /** A table that is in the catalog but in no cut. */
    private record Begun(Table table, long epoch, long timeMicros) {}

    private final Catalog catalog;
    private final IngestCatalog ingest;
    private final HotStore hot;
    private final Clock clock;
    private final long schemaId;
    private final Lock lock = new ReentrantLock(true);
    private final SharedCommits shared = new SharedCommits(work -> onStreams(work, new Cancellation()));
    private @Nullable Life life;
    private Instant notBefore = Instant.EPOCH;

    /** When the writer was last seen to be well, which may be long after its last cut. */
    private long wellMicros;

    SchemaWriter(Catalog catalog, HotStore hot, Clock clock, long schemaId) {
        this.catalog = catalog;
        this.hot = hot;
        this.clock = clock;
        this.schemaId = schemaId;
        ingest = catalog.ingest();
    }

    /** Returns the table once its hot rows are those of the last cut. */
    TableRecord settled(Table table, Cancellation cancellation) {
        return Locks.holding(lock, cancellation, () -> {
            life();
            if (catalog.store().isShared() && isDisturbed(record(table).table())) {
                life = null;
                life();
            }
            return record(table);
        });
    }

    private boolean isDisturbed(Table table) {
        TablePoint point = image().cut(schemaId).cut().tables().get(table.id());
        return point != null && hot.table(requireNonNull(table.generation())).endOffset() != point.offset();
    }

    /** Keeps every other write out of the schema meanwhile. */
    void alone(Cancellation cancellation, Runnable work) {
        Locks.holding(lock, cancellation, () -> {
            work.run();
            return work;
        });
    }

    /** Fills a new table beside the schema's other statements, like a copy. It enters a cut together with its rows. */
    void create(NativeTable definition, Map<String, String> options, Changes rows, Cancellation cancellation) {
        Begun begun = Locks.holding(lock, cancellation, () -> {
            Writer writer = life().writer();
            requireFree(definition.name(), 0);
            Table table = ingest.startCopy(writer, definition.name(), definition.schema(), List.of());
            return new Begun(table, writer.epoch(), image().cut(schemaId).cut().timeMicros());
        });
        Table table = begun.table();
        try {
            catalog.sources().setOptions(table, options);
            TableWriter writer = TableWriter.create(hot, requireNonNull(table.generation()), begun.epoch());
            rows.writeTo(writer, new Stamp(rows.writeCount(), begun.timeMicros()));
            writer.flush();
            change(cancellation, () -> record(table), now -> {
                ingest.describe(now.writer(), table.id(), definition.memo());
                commit(now, table, writer, rows.writeCount(), stamp -> {});
            });
        } finally {
            catalog.schemas().dropUnfinishedTables(each -> each.id() == table.id());
        }
    }

    void write(Table table, Changes changes, Cancellation cancellation) {
        write(table, changes, null, cancellation);
    }

    /** The same, with a change of the writers' progress in the same cut, which is given the commit's time. */
    void write(
            Table table,
            Changes changes,
            @Nullable LongFunction<UnaryOperator<WriterLedger>> progress,
            Cancellation cancellation) {
        change(
                cancellation,
                () -> requireUnchanged(table),
                now -> commit(now, table, requireNonNull(now.tables().get(table.id())), changes, progress));
    }

    /** Changes the writers' progress alone. */
    void note(UnaryOperator<WriterLedger> progress, Cancellation cancellation) {
        change(cancellation, () -> {}, now -> {
            carry(now, progress);
            cut(now);
        });
    }

    /** If the next cut fails, this is forgotten with the rest of the epoch. */
    private static void carry(Life now, UnaryOperator<WriterLedger> progress) {
        now.ledger()
                .set(Json.write(progress.apply(WriterLedger.read(now.ledger().get()))));
    }

    /** Gives the table these rows alone, in a generation of their own. */
    void replace(
            Table table,
            Changes rows,
            @Nullable LongFunction<UnaryOperator<WriterLedger>> progress,
            Cancellation cancellation) {
        if (requireNonNull(table.generation()).schema().isStream()) {
            throw StreamDefinitions.appendOnly(table.name());
        }
        change(cancellation, () -> requireUnchanged(table), now -> {
            Generation next = ingest.nextGeneration(now.writer(), table.id());
            commit(now, table, TableWriter.create(hot, next, now.writer().epoch()), rows, progress);
        });
    }

    void redefine(Table table, NativeTable next, Cancellation cancellation) {
        change(cancellation, () -> requireUnchanged(table), now -> {
            if (next.schema().equals(requireNonNull(table.generation()).schema())) {
                ingest.describe(now.writer(), table.id(), next.memo());
                return;
            }
            TableSchema schema = ingest.evolve(now.writer(), table.id(), next.schema());
            now.cuts().alter(table.id(), new Alteration(schema, List.of(), next.memo()));
            cut(now);
        });
    }

    /** One transaction, with a cut if it changes anything. */
    void onStreams(Consumer<OpenStreams> work, Cancellation cancellation) {
        change(cancellation, () -> {}, now -> onStreams(now, work));
    }

    /** The same for clients that are many, and whose work is small. */
    SharedCommits shared() {
        return shared;
    }

    private void onStreams(Life now, Consumer<OpenStreams> work) {
        long position = now.cuts().position() + 1;
        if (now.streams().transact(() -> now.cuts().begin(position, nowMicros()), work)) {
            publish(now, position);
        }
    }

    void rename(Table table, TableName name, Cancellation cancellation) {
        change(
                cancellation,
                () -> requireFree(name, record(table).table().id()),
                now -> ingest.rename(now.writer(), Map.of(table.id(), name)));
    }

    void drop(Table table, Cancellation cancellation) {
        change(cancellation, () -> record(table), now -> {
            now.cuts().withdraw(table.id());
            now.tables().remove(table.id());
            ingest.dropTable(now.writer(), table.id());
        });
    }

    void dropSchema(SourceRecord schema, boolean cascade, Cancellation cancellation) {
        Locks.holding(lock, cancellation, () -> {
            catalog.schemas().drop(schema, cascade);
            return schema;
        });
    }

    /** Unless a statement is being written: recovers, answers SYNC, and shows with a cut that idle tables are fresh. */
    void tend() {
        if (!lock.tryLock()) {
            return;
        }
        try {
            if (clock.instant().isAfter(notBefore) && image().sources().containsKey(schemaId)) {
                obey(life());
                wellMicros = nowMicros();
            }
        } catch (RuntimeException e) {
            life = null;
            if (e instanceof StreamhouseException failure && failure.code() == ErrorCode.WRITER_FENCED) {
                // ERASE has swapped a hot table, and the next round goes on with the new one.
                return;
            }
            LOG.warn("The writer of native schema {} failed", schemaId, e);
            notBefore = clock.instant().plus(RETRY_PAUSE);
            catalog.vitals().fail(schemaId, StreamhouseException.describe(e));
        } finally {
            lock.unlock();
        }
    }

    private void obey(Life now) {
        Orders orders = ingest.awaitOrders(now.writer(), Orders.NONE, 0);
        for (long tableId : orders.recopy().keySet()) {
            lose(
                    now,
                    requireNonNull(image().tables().get(tableId)).table(),
                    "its lake table needs changes that the hot tier no longer has");
        }
        onStreams(now, OpenStreams::age);
        CutRecord last = image().cut(schemaId);
        long idleMillis =
                clock.millis() - TimeUnit.MICROSECONDS.toMillis(last.cut().timeMicros());
        if (orders.sync() > last.synced() || (!now.tables().isEmpty() && idleMillis >= orders.idleCutMillis())) {
            cut(now);
        }
    }

    private void change(Cancellation cancellation, Runnable precondition, Consumer<Life> work) {
        Locks.holding(lock, cancellation, () -> {
            Life now = life();
            precondition.run();
            life = null;
            try {
                work.accept(now);
            } catch (ForeignWriteException e) {
                throw disturbed(e);
            }
            life = now;
            return now;
        });
    }

    private void commit(
            Life now,
            Table table,
            TableWriter writer,
            Changes changes,
            @Nullable LongFunction<UnaryOperator<WriterLedger>> progress) {
        commit(now, table, writer, changes.writeCount(), stamp -> {
            if (progress != null) {
                carry(now, progress.apply(stamp.timeMicros()));
            }
            if (writer.schema().isStream()) {
                now.streams().transact(() -> stamp, streams -> {
                    StreamLog log = requireNonNull(streams.find(table.id()));
                    changes.appendTo(row -> !log.append(row, null).duplicate());
                });
            } else {
                changes.writeTo(writer, stamp);
            }
        });
    }

    /** The position counts writes, which also numbers the rows of tables without a key. */
    private void commit(Life now, Table table, TableWriter writer, long writeCount, Consumer<Stamp> write) {
        long position = now.cuts().position() + writeCount;
        Stamp stamp = now.cuts().begin(position, nowMicros());
        // Inside the transaction, so that a generation ends at the very time at which the next begins.
        now.cuts().admit(table.id(), writer);
        now.tables().put(table.id(), writer);
        write.accept(stamp);
        publish(now, position);
    }

    private void cut(Life now) {
        now.cuts().begin(now.cuts().position(), nowMicros());
        publish(now, now.cuts().position());
    }

    /** Every acknowledged statement is in a cut already, so any cut answers every SYNC so far. */
    private void publish(Life now, long position) {
        now.cuts().reach(position);
        now.cuts()
                .publish(
                        requireNonNull(image().sources().get(schemaId)).sync(),
                        now.ledger().get());
    }

    private Life life() {
        SourceRecord schema = image().sources().get(schemaId);
        if (schema == null) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_NOT_FOUND, "The schema has just been dropped", "Nothing was written.");
        }
        Life now = life;
        if (now == null || now.writer().epoch() != schema.epoch()) {
            now = recover();
            life = now;
        }
        return now;
    }

    private Life recover() {
        Assignment assignment = ingest.acquire(schemaId);
        Writer writer = assignment.writer();
        Map<Long, TableWriter> tables = new HashMap<>();
        OpenStreams streams = new OpenStreams(catalog, hot, tables, clock);
        Life next = new Life(
                writer,
                new CutWriter(
                        hot,
                        writer.epoch(),
                        assignment.cut(),
                        step -> catalog.notes().publish(writer, step, streams.takeNotes())),
                tables,
                streams,
                new AtomicReference<>(assignment.bookmark()));
        for (Assignment.Captured each : assignment.tables()) {
            Table table = each.table();
            if (table.state() == Table.State.LIVE) {
                try {
                    next.tables().put(table.id(), next.cuts().recover(table.id(), requireNonNull(table.generation())));
                } catch (LogLostException e) {
                    lose(next, table, String.valueOf(e.getMessage()));
                }
            }
        }
        Outage outage = new Outage(Math.max(wellMicros, assignment.cut().timeMicros()), nowMicros());
        if (!tables.isEmpty() && outage.toMicros() - outage.fromMicros() >= Outage.SHORTEST_MICROS) {
            carry(next, ledger -> ledger.with(outage));
        }
        cut(next);
        return next;
    }

    /** There is no source to copy the table from again. */
    private void lose(Life now, Table table, String why) {
        now.cuts().withdraw(table.id());
        now.tables().remove(table.id());
        ingest.refuse(
                now.writer(), table.name(), why + ". Restore the data directory from a backup, or drop the table.");
    }

    private TableRecord record(Table table) {
        TableRecord record = image().tables().get(table.id());
        if (record == null) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND, table.name() + " has just been dropped", "Nothing was written.");
        }
        return record;
    }

    private void requireUnchanged(Table table) {
        Table present = record(table).table();
        if (present.state() != Table.State.LIVE || !Objects.equals(present.generation(), table.generation())) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    table.name() + " was replaced while the statement ran",
                    "Nothing was written. Run it again.");
        }
    }

    private void requireFree(TableName name, long exceptId) {
        for (TableRecord each : image().tablesOf(schemaId)) {
            if (each.table().id() != exceptId && each.table().name().table().equalsIgnoreCase(name.table())) {
                throw taken(each.table().name());
            }
        }
    }

    static StreamhouseException disturbed(ForeignWriteException cause) {
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                "A server that no longer leads wrote to the table meanwhile",
                "That is undone, and nothing was written. Run the statement again.",
                cause);
    }

    static StreamhouseException taken(TableName name) {
        return new StreamhouseException(
                ErrorCode.ALREADY_EXISTS,
                "There is already a table " + name,
                "Choose another name, or DROP TABLE " + name + " first.");
    }

    private Image image() {
        return catalog.store().image();
    }

    private long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }
}
