package io.streamhouse.tiering;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A stretch of a changelog as net changes, one per key, in key order. Spills to disk past a memory bound. */
final class Collapse implements Iterator<RowChange>, AutoCloseable {
    private static final int EXISTED = 1;
    private static final int DELETED = 2;

    private final SpillingSorter sorter;
    private final RowCodec codec;
    private final Runnable checkCancelled;
    private Iterator<SpillingSorter.Entry> sorted = Collections.emptyIterator();
    private SpillingSorter.@Nullable Entry ahead;
    private @Nullable RowChange next;

    private Collapse(SpillingSorter sorter, RowCodec codec, Runnable checkCancelled) {
        this.sorter = sorter;
        this.codec = codec;
        this.checkCancelled = checkCancelled;
    }

    /**
     * Reads the changelog from an earlier cut's offset to a point.
     *
     * @param checkCancelled called for every change, here and while iterating; it throws to give up
     */
    static Collapse read(
            HotTable table, long from, TablePoint to, Path scratch, long memoryBytes, Runnable checkCancelled) {
        TableSchema schema = table.schema();
        Collapse collapse = new Collapse(
                new SpillingSorter(scratch, memoryBytes), new RowCodec(TimedRows.schema(schema)), checkCancelled);
        try {
            Changelog.read(table, from, to, change -> collapse.add(schema, change));
            collapse.sorted = collapse.sorter.sorted();
            collapse.ahead = collapse.take();
            return collapse;
        } catch (RuntimeException | Error e) {
            collapse.close();
            throw e;
        }
    }

    boolean spilled() {
        return sorter.spilled();
    }

    @Override
    public boolean hasNext() {
        while (next == null && ahead != null) {
            SpillingSorter.Entry first = ahead;
            SpillingSorter.Entry last = first;
            for (ahead = take(); ahead != null && Arrays.equals(ahead.key(), first.key()); ahead = take()) {
                last = ahead;
            }
            boolean existed = (RowCodec.flags(first.value()) & EXISTED) != 0;
            boolean deleted = (RowCodec.flags(last.value()) & DELETED) != 0;
            if (existed || !deleted) {
                @Nullable Object[] row = codec.decode(last.value());
                next = new RowChange(
                        Key.wrap(first.key()), existed, TimedRows.values(row), deleted, TimedRows.timeMicros(row));
            }
        }
        return next != null;
    }

    @Override
    public RowChange next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        RowChange change = requireNonNull(next);
        next = null;
        return change;
    }

    @Override
    public void close() {
        sorter.close();
    }

    private void add(TableSchema schema, Changelog.Change change) {
        checkCancelled.run();
        Version before = change.before();
        Version after = change.after();
        int flags = (before != null && !before.tombstone() ? EXISTED : 0) | (after.tombstone() ? DELETED : 0);
        sorter.add(
                Key.of(schema, after.values()).bytes(),
                codec.encode((byte) flags, TimedRows.of(after.values(), after.timeMicros())));
    }

    private SpillingSorter.@Nullable Entry take() {
        checkCancelled.run();
        return sorted.hasNext() ? sorted.next() : null;
    }
}
