package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Turns one commit's row changes into new data files and the positions of the rows that they supersede. */
final class ChangeWriter {
    private static final int BATCH_BYTES = 8 << 20;
    private static final int KEY_OVERHEAD_BYTES = 48;

    /** Only its key matters: it spells a partition value as bytes that tell it from every other. */
    private static final TableSchema ONE_VALUE =
            new TableSchema(List.of(new Column(0, "partition", DataType.Primitive.INTEGER)), List.of(0));

    private final TableFiles table;
    private final TableShape shape;
    private final List<LiveFile> live;
    private final Consumer<MaintenanceCost> sideCosts;
    private final Map<Integer, RoaringBitmap> deleted = new TreeMap<>();
    private final List<Key> batch = new ArrayList<>();
    private long batchBytes;

    /** For a table whose rows are in these files. */
    ChangeWriter(TableFiles table, TableShape shape, List<LiveFile> live, Consumer<MaintenanceCost> sideCosts) {
        this.table = table;
        this.shape = shape;
        this.live = live;
        this.sideCosts = sideCosts;
    }

    FileChanges write(Iterator<RowChange> changes, RollingWriter rows) throws IOException {
        RowCodec codec = new RowCodec(TimedRows.schema(shape.columns()));
        try (SpillingSorter byPartition =
                new SpillingSorter(table.warehouse().scratch(), table.limits().sortBytes())) {
            Key previous = null;
            while (changes.hasNext()) {
                RowChange change = changes.next();
                if (previous != null && previous.compareTo(change.key()) >= 0) {
                    throw new IllegalArgumentException("the changes of a commit must ascend by key");
                }
                previous = change.key();
                // Even a key said to be new is looked for, which costs little: no mistake upstream can double a row.
                supersede(change.key());
                if (change.deleted()) {
                    continue;
                }
                if (shape.spec().isPartitioned()) {
                    byPartition.add(partitionKey(change.values()), codec.encode((byte) 0, change.timed()));
                } else {
                    rows.add(change.key(), change.timed());
                }
            }
            searchBatch();
            // The sort is stable, so each partition's rows are still in key order.
            for (Iterator<SpillingSorter.Entry> sorted = byPartition.sorted(); sorted.hasNext(); ) {
                @Nullable Object[] row = codec.decode(sorted.next().value());
                rows.add(Key.of(shape.columns(), row), row);
            }
        }
        FileChanges files = new FileChanges();
        for (DataFile file : rows.finish()) {
            files.add(file, new RoaringBitmap());
        }
        deleted.forEach((index, deletedRows) -> files.setDeleted(live.get(index), deletedRows));
        return files;
    }

    private byte[] partitionKey(@Nullable Object[] row) {
        Object partition = shape.partitionOf(row);
        return partition == null
                ? new byte[0]
                : Key.of(ONE_VALUE, new Object[] {partition}).bytes();
    }

    private void supersede(Key key) throws IOException {
        if (!live.isEmpty()) {
            batch.add(key);
            batchBytes += key.bytes().length + KEY_OVERHEAD_BYTES;
            if (batchBytes >= BATCH_BYTES) {
                searchBatch();
            }
        }
    }

    /** Newest file first: a key's earlier rows, which are deleted already, need then not be looked for. */
    private void searchBatch() throws IOException {
        BitSet wanted = new BitSet();
        wanted.set(0, batch.size());
        for (int index = live.size() - 1; index >= 0 && !wanted.isEmpty(); index--) {
            int fileIndex = index;
            LiveFile file = live.get(index);
            RoaringBitmap[] before = new RoaringBitmap[1];
            KeyFile.Matches matches = (keyIndex, row) -> {
                if (before[0] == null) {
                    before[0] = table.deletes().deletedRows(file);
                }
                if (!before[0].contains(row)) {
                    deleted.computeIfAbsent(fileIndex, first -> before[0].clone())
                            .add(row);
                    wanted.clear(keyIndex);
                }
            };
            table.keys().search(shape, file.data(), batch, wanted, matches, sideCosts);
        }
        batch.clear();
        batchBytes = 0;
    }
}
