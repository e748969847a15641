package io.streamhouse.connectors.flink.parquet;

import io.airlift.compress.zstd.ZstdDecompressor;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The live rows of those of a file's row groups that begin within a range of its bytes. For one thread. */
public final class FileRows implements Closeable {
    private record Group(RowGroup metadata, int firstRow) {}

    private final ParquetFile file;
    private final List<Column> columns;
    private final RoaringBitmap deleted = new RoaringBitmap();
    private final ZstdDecompressor zstd = new ZstdDecompressor();
    private final Deque<Group> groups = new ArrayDeque<>();
    private final @Nullable Leaf[] leaves;
    private final @Nullable ColumnCursor[] cursors;
    /** For the columns that the file lacks. */
    private final @Nullable Object[] constants;

    private int row;
    private int groupEnd;

    /** The conditions only leave out whole row groups. */
    public FileRows(FileSplit split, long fromByte, long toByte, List<Column> columns, List<Condition> conditions)
            throws IOException {
        this.columns = columns;
        this.leaves = new Leaf[columns.size()];
        this.cursors = new ColumnCursor[columns.size()];
        this.constants = new Object[columns.size()];
        deleted.deserialize(ByteBuffer.wrap(split.deleted()));
        this.file = new ParquetFile(split.location(), split.bytes());
        try {
            FileMetaData footer = file.footer();
            findColumns(split, Leaf.all(footer));
            int first = 0;
            for (RowGroup group : footer.getRow_groups()) {
                long start = ParquetFile.start(group.getColumns().get(0).getMeta_data());
                int end = Math.toIntExact(first + group.getNum_rows());
                if (start >= fromByte
                        && start < toByte
                        && deleted.rangeCardinality(first, end) < group.getNum_rows()
                        && conditions.stream().noneMatch(condition -> excludes(condition, group))) {
                    groups.add(new Group(group, first));
                }
                first = end;
            }
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private void findColumns(FileSplit split, List<Leaf> stored) throws IOException {
        for (int index = 0; index < leaves.length; index++) {
            FileSplit.Field place = split.fields().get(index);
            leaves[index] =
                    stored.stream().filter(leaf -> leaf.isAt(place)).findFirst().orElse(null);
            if (place.id() == null && place.name() == null) {
                constants[index] = columns.get(index).initialValue();
            } else if (place.id() == null && leaves[index] == null) {
                throw new IOException("it has no column " + place.name());
            }
        }
    }

    private boolean excludes(Condition condition, RowGroup group) {
        for (int index = 0; index < leaves.length; index++) {
            Leaf leaf = leaves[index];
            if (leaf != null && columns.get(index).name().equals(condition.column())) {
                return Pruning.excludes(condition, columns.get(index).type(), chunk(group, leaf));
            }
        }
        return false;
    }

    private static ColumnMetaData chunk(RowGroup group, Leaf leaf) {
        return group.getColumns().get(leaf.index()).getMeta_data();
    }

    /** The next row, with values as {@link DataType} describes, or null after the last. */
    public @Nullable Object @Nullable [] next() throws IOException {
        while (row < groupEnd || openGroup()) {
            if (deleted.contains(row++)) {
                for (ColumnCursor cursor : cursors) {
                    if (cursor != null) {
                        cursor.skip();
                    }
                }
                continue;
            }
            @Nullable Object[] values = new Object[cursors.length];
            for (int index = 0; index < values.length; index++) {
                ColumnCursor cursor = cursors[index];
                values[index] = cursor == null ? constants[index] : cursor.next();
            }
            return values;
        }
        return null;
    }

    private boolean openGroup() throws IOException {
        Group group = groups.poll();
        if (group == null) {
            return false;
        }
        row = group.firstRow();
        groupEnd = row + (int) group.metadata().getNum_rows();
        for (int index = 0; index < leaves.length; index++) {
            Leaf leaf = leaves[index];
            if (leaf != null) {
                ColumnMetaData chunk = chunk(group.metadata(), leaf);
                cursors[index] =
                        new ColumnCursor(leaf, columns.get(index).type(), new Pages(chunk, file.chunk(chunk), zstd));
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
