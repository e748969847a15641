package io.streamhouse.server.streams;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.cut.UndisturbedTable;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The streams of one schema, for one epoch of its writer, which lends them to one thread at a time. */
public final class OpenStreams implements StreamLog.Commit {
    private static final long AGING_MICROS = 200_000;

    private record Open(TableRecord record, TableWriter writer, StreamLog log) {}

    private final Catalog catalog;
    private final HotStore hot;
    private final Map<Long, TableWriter> writers;
    private final Clock clock;
    private final Map<Long, Open> open = new HashMap<>();
    private final Map<Long, StreamLog> inTransaction = new HashMap<>();
    private @Nullable Supplier<Stamp> begin;
    private @Nullable Stamp stamp;
    private long agedMicros;

    /** Takes the writers of the schema's tables, by id, as they come and go. */
    public OpenStreams(Catalog catalog, HotStore hot, Map<Long, TableWriter> writers, Clock clock) {
        this.catalog = catalog;
        this.hot = hot;
        this.writers = writers;
        this.clock = clock;
    }

    /**
     * Runs work on the streams, and says whether it needs a cut.
     *
     * @param begin begins the writer's transaction, and is called once if there is a change
     */
    public boolean transact(Supplier<Stamp> begin, Consumer<OpenStreams> work) {
        this.begin = begin;
        stamp = null;
        inTransaction.clear();
        work.accept(this);
        if (inTransaction.values().stream().anyMatch(log -> log.notes().hasChanges())) {
            stamp();
        }
        return stamp != null;
    }

    /** The changes to the notes that the cut must carry, by table id. */
    public Map<Long, Map<String, @Nullable String>> takeNotes() {
        Map<Long, Map<String, @Nullable String>> changes = new HashMap<>();
        inTransaction.forEach((id, log) -> {
            if (log.notes().hasChanges()) {
                changes.put(id, log.notes().takeChanges());
            }
        });
        inTransaction.clear();
        return changes;
    }

    /** The stream, without what has grown too old, or null if it has been dropped. */
    public @Nullable StreamLog find(long tableId) {
        StreamLog log = inTransaction.get(tableId);
        if (log == null) {
            TableRecord record = catalog.store().image().tables().get(tableId);
            TableWriter writer = writers.get(tableId);
            if (record == null) {
                return null;
            }
            if (writer == null) {
                throw new StreamhouseException(
                        ErrorCode.TABLE_REFUSED,
                        record.table().name() + " cannot be used: "
                                + record.table().error(),
                        "sys.tables shows its state.");
            }
            log = load(record, writer);
            inTransaction.put(tableId, log);
            log.age();
        }
        return log;
    }

    private StreamLog load(TableRecord record, TableWriter writer) {
        Table table = record.table();
        Open known = open.get(table.id());
        if (known == null || !known.writer().equals(writer) || !known.record().equals(record)) {
            HotTable stored = hot.table(requireNonNull(table.generation()));
            StreamLog log = new StreamLog(
                    NativeTable.of(table, requireNonNull(record.memo())),
                    catalog.store().isShared()
                            ? new UndisturbedTable(stored, () -> writer.flush().offset())
                            : stored,
                    writer,
                    new StreamNotes(prefix -> catalog.notes().of(table.id(), prefix)),
                    this);
            known = new Open(record, writer, log);
            open.put(table.id(), known);
        }
        return known.log();
    }

    /** Trims the streams that nobody is using, a few times a second. */
    public void age() {
        long now = nowMicros();
        if (Math.abs(now - agedMicros) >= AGING_MICROS) {
            agedMicros = now;
            open.keySet().retainAll(writers.keySet());
            writers.forEach((id, writer) -> {
                if (writer.schema().isStream()) {
                    find(id);
                }
            });
        }
    }

    @Override
    public Stamp stamp() {
        if (stamp == null) {
            stamp = requireNonNull(begin).get();
        }
        return stamp;
    }

    @Override
    public long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }
}
