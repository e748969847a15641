package io.streamhouse.storage.cut;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's changes for one epoch. The source says whether each key existed, so the offset at which the writes
 * must end is known: any other means a foreign write, or a replica that differs from its source.
 */
public final class TableWriter {
    private static final int MOST_UNFLUSHED_KEYS = 50_000;

    private HotTable table;
    private HotWriter writer;
    private final long epoch;
    private final @Nullable RowCopies copies;
    private TablePoint flushed;
    private long expectedOffset;
    private long latestMicros;
    /** Whether some write since the last flush was to a key that may or may not have existed. */
    private boolean uncounted;
    /** The keys written since the last flush. Kept only for a table that has needed {@link #current}. */
    private @Nullable Set<Key> unflushed;

    /** Carries on from a point that is the end of the table's log. */
    TableWriter(HotTable table, long epoch, TablePoint start) {
        this.table = table;
        this.epoch = epoch;
        writer = table.writer();
        copies = RowCopies.keeps(table.schema()) ? new RowCopies(table.schema()) : null;
        flushed = start;
        expectedOffset = start.offset();
    }

    /** Creates a generation's hot table, and a writer for it. */
    public static TableWriter create(HotStore hot, Generation generation, long epoch) {
        hot.create(generation);
        return new TableWriter(hot.table(generation), epoch, new TablePoint(generation.id(), 0, List.of()));
    }

    /** That of the rows that this takes. */
    public TableSchema schema() {
        return table.schema();
    }

    /** The latest time that it has written. */
    long latestMicros() {
        return latestMicros;
    }

    void evolve(HotStore hot, TableSchema schema) {
        flush();
        table = hot.table(new Generation(flushed.generation(), schema));
        writer = table.writer();
        flushed = new TablePoint(flushed.generation(), flushed.offset(), flushed.voids(), flushed.revision() + 1);
    }

    /** Carries on with a generation that is in no cut yet, from a point that an earlier writer flushed. */
    public static TableWriter resume(HotStore hot, Generation generation, long epoch, TablePoint point) {
        HotTable table = hot.table(generation);
        return new TableWriter(table, epoch, new Undo(table, CutWriter.UNDO_CHUNK_OFFSETS).backTo(point));
    }

    public void insert(@Nullable Object[] row, Stamp stamp) {
        change(row, true, stamp);
    }

    /** Replaces the row that has the key of {@code before}, which may differ from that of {@code after}. */
    public void update(@Nullable Object[] before, @Nullable Object[] after, Stamp stamp) {
        if (copies == null && sameKey(before, after)) {
            write(after, stamp, false);
            expectedOffset += 2;
        } else {
            delete(before, stamp);
            insert(after, stamp);
        }
    }

    public void delete(@Nullable Object[] row, Stamp stamp) {
        change(row, false, stamp);
    }

    private void change(@Nullable Object[] row, boolean added, Stamp stamp) {
        if (copies == null) {
            changeKeyed(row, added, stamp);
        } else if (copies.hold(row, added, stamp)) {
            settleCopies();
        }
    }

    private void settleCopies() {
        if (copies != null && !copies.isEmpty()) {
            flushWrites();
            copies.settle(table, this::changeKeyed);
        }
    }

    private void changeKeyed(@Nullable Object[] row, boolean added, Stamp stamp) {
        if (added) {
            write(row, stamp, false);
            expectedOffset += 1;
            return;
        }
        @Nullable Object[] key = keyOnly(table.schema(), row);
        write(key, stamp, true);
        writer.delete(key);
        expectedOffset += 3;
    }

    /** Sets a row, for a source that does not say whether its key existed. */
    public void put(@Nullable Object[] row, Stamp stamp) {
        insert(row, stamp);
        uncounted = true;
    }

    /** Removes a row if there is one. */
    public void erase(@Nullable Object[] row, Stamp stamp) {
        delete(row, stamp);
        uncounted = true;
    }

    private void write(@Nullable Object[] row, Stamp stamp, boolean tombstone) {
        latestMicros = Math.max(latestMicros, stamp.timeMicros());
        writer.upsert(new Version(row, stamp.position(), stamp.timeMicros(), epoch, tombstone));
        if (unflushed != null && unflushed.add(Key.of(table.schema(), row)) && unflushed.size() > MOST_UNFLUSHED_KEYS) {
            unflushed = null;
        }
    }

    /** The row with this row's key, after every write so far. */
    public @Nullable Object[] current(@Nullable Object[] row) {
        return find(row)
                .orElseThrow(() -> new DivergedException("the source changed a row that the replica does not have"))
                .values();
    }

    /** The same, for a row that may not be there. */
    public Optional<Version> find(@Nullable Object[] row) {
        if (unflushed == null || unflushed.contains(Key.of(table.schema(), row))) {
            flush();
            unflushed = new HashSet<>();
        }
        return Optional.ofNullable(table.lookup(row)).filter(version -> !version.tombstone());
    }

    /**
     * Makes every write so far durable, and returns the point after them.
     *
     * @throws DivergedException if the table did not hold what the writes assumed
     * @throws ForeignWriteException if a fenced writer wrote among them, which recovery undoes
     */
    public TablePoint flush() {
        settleCopies();
        return flushWrites();
    }

    private TablePoint flushWrites() {
        if (expectedOffset == flushed.offset()) {
            return flushed;
        }
        long end = writer.flush();
        if (uncounted || end != expectedOffset) {
            requireOwn(new OffsetRange(flushed.offset(), end));
            if (!uncounted) {
                throw new DivergedException(
                        "its changes should have ended at offset " + expectedOffset + ", not " + end);
            }
        }
        expectedOffset = end;
        uncounted = false;
        if (unflushed != null) {
            unflushed.clear();
        }
        flushed = new TablePoint(flushed.generation(), end, flushed.voids(), flushed.revision());
        return flushed;
    }

    private void requireOwn(OffsetRange range) {
        table.read(range, record -> {
            Version version = record.version();
            boolean own =
                    switch (record.kind()) {
                        case UPDATE_BEFORE -> true;
                        case INSERT, UPDATE_AFTER -> version.epoch() == epoch;
                        case DELETE -> version.epoch() == epoch && version.tombstone();
                    };
            if (!own) {
                throw new ForeignWriteException(
                        "another writer wrote at offset " + record.offset() + " of generation " + flushed.generation());
            }
        });
    }

    private boolean sameKey(@Nullable Object[] left, @Nullable Object[] right) {
        for (int index : table.schema().key()) {
            if (!Objects.deepEquals(left[index], right[index])) {
                return false;
            }
        }
        return true;
    }

    static @Nullable Object[] keyOnly(TableSchema schema, @Nullable Object[] row) {
        @Nullable Object[] key = new Object[row.length];
        schema.key().forEach(index -> key[index] = row[index]);
        return key;
    }
}
