package io.streamhouse.tiering;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes one generation of a hot table as the cut writer would, and remembers its rows. */
final class SourceTable {
    private final Generation generation;
    private final MemoryHotStore.MemoryTable hot;
    private final HotWriter writer;
    private final List<OffsetRange> voids = new ArrayList<>();
    private final Map<Key, Object[]> rows = new TreeMap<>();

    SourceTable(MemoryHotStore store, Generation generation) {
        store.create(generation);
        this.generation = generation;
        this.hot = store.table(generation);
        this.writer = hot.writer();
    }

    Generation generation() {
        return generation;
    }

    MemoryHotStore.MemoryTable hot() {
        return hot;
    }

    TablePoint point() {
        return new TablePoint(generation.id(), hot.endOffset(), voids);
    }

    Map<Key, Object[]> rows() {
        return new TreeMap<>(rows);
    }

    void put(Object[] row) {
        writer.upsert(new Version(row, 0, 0, 1, false));
        rows.put(Key.of(generation.schema(), row), row);
    }

    void delete(Object[] row) {
        Object[] key = new Object[row.length];
        generation.schema().key().forEach(index -> key[index] = row[index]);
        writer.upsert(new Version(key, 0, 0, 1, true));
        writer.delete(key);
        rows.remove(Key.of(generation.schema(), row));
    }

    /** Makes a void range of the writes and their undoing. */
    void writeAndUndo(Runnable writes) {
        long start = hot.endOffset();
        Map<Key, Object[]> before = rows();
        writes.run();
        rows().forEach((key, row) -> {
            if (!before.containsKey(key)) {
                delete(row);
            }
        });
        before.values().forEach(this::put);
        voids.add(new OffsetRange(start, hot.endOffset()));
    }
}
