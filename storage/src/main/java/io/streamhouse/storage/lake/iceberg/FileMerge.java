package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The live rows of some key-sorted files, merged into new ones, and the knowledge of where each row went. */
final class FileMerge {
    private final List<Input> inputs;
    private final List<DataFile> outputs;

    private FileMerge(List<Input> inputs, List<DataFile> outputs) {
        this.inputs = inputs;
        this.outputs = outputs;
    }

    /**
     * One merged file.
     *
     * @param skipped its rows that were deleted before the merge
     * @param destinations the ranks among all merged rows that its other rows have. A merge keeps each file's order, so
     *     its n-th live row has the n-th of these
     */
    private record Input(LiveFile file, RoaringBitmap skipped, RoaringBitmap destinations) {}

    static FileMerge run(TableFiles table, TableShape shape, List<LiveFile> files, RollingWriter writer)
            throws IOException {
        List<Cursor> opened = new ArrayList<>();
        try {
            PriorityQueue<Cursor> cursors = new PriorityQueue<>(Comparator.comparing(Cursor::key));
            for (LiveFile file : files) {
                Input input = new Input(file, table.deletes().deletedRows(file), new RoaringBitmap());
                Cursor cursor = new Cursor(shape, input, new ParquetRows(table.io(), file.data(), shape.fileSchema()));
                opened.add(cursor);
                if (cursor.advance()) {
                    cursors.add(cursor);
                }
            }
            for (int rank = 0; !cursors.isEmpty(); rank = Math.incrementExact(rank)) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("the compaction was interrupted");
                }
                Cursor least = cursors.remove();
                writer.add(least.key(), least.row);
                least.input.destinations.add(rank);
                if (least.advance()) {
                    cursors.add(least);
                }
            }
            return new FileMerge(opened.stream().map(cursor -> cursor.input).toList(), writer.finish());
        } finally {
            for (Cursor cursor : opened) {
                cursor.rows.close();
            }
        }
    }

    /**
     * Puts the new files in place of the old, less the rows deleted since the merge began.
     *
     * @param current the table's files now, by location; a file whose rows are all deleted is no longer among them
     * @return the new files that have no row left
     */
    List<DataFile> replace(DeleteFiles deletes, Map<String, LiveFile> current, FileChanges changes) {
        RoaringBitmap deleted = new RoaringBitmap();
        for (Input input : inputs) {
            LiveFile now = current.get(input.file.location());
            if (now == null) {
                deleted.or(input.destinations);
                continue;
            }
            changes.remove(now);
            for (int row : RoaringBitmap.andNot(deletes.deletedRows(now), input.skipped)) {
                deleted.add(input.destinations.select(row - input.skipped.rank(row)));
            }
        }
        List<DataFile> emptied = new ArrayList<>();
        long start = 0;
        for (DataFile output : outputs) {
            long end = start + output.recordCount();
            RoaringBitmap own = RoaringBitmap.addOffset(deleted.selectRange(start, end), -start);
            if (own.getLongCardinality() == output.recordCount()) {
                emptied.add(output);
            } else {
                changes.add(output, own);
            }
            start = end;
        }
        return emptied;
    }

    private static final class Cursor {
        private final TableShape shape;
        private final List<Integer> allColumns;
        private final Input input;
        private final ParquetRows rows;
        private int position = -1;
        private @Nullable Object[] row = new Object[0];
        private @Nullable Key key;

        Cursor(TableShape shape, Input input, ParquetRows rows) {
            this.shape = shape;
            this.allColumns = IntStream.range(0, shape.fileSchema().columns().size())
                    .boxed()
                    .toList();
            this.input = input;
            this.rows = rows;
        }

        Key key() {
            return requireNonNull(key);
        }

        boolean advance() throws IOException {
            for (StructLike next = rows.next(); next != null; next = rows.next()) {
                if (!input.skipped.contains(++position)) {
                    row = shape.toRow(next, allColumns);
                    key = Key.of(shape.columns(), row);
                    return true;
                }
            }
            return false;
        }
    }
}
