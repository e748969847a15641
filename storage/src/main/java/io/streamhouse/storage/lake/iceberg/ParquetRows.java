package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.storage.lake.TimedRows;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads some columns of a Parquet file, in order, a row group at a time. */
final class ParquetRows implements Closeable {
    private final ParquetFileReader file;
    private final ParquetValueReader<StructLike> reader;
    private long leftInGroup;

    ParquetRows(FileIO io, ContentFile<?> content, Schema columns) throws IOException {
        this.file = ParquetFiles.open(io.newInputFile(content.location(), content.fileSizeInBytes()));
        MessageType fileSchema = file.getFileMetaData().getSchema();
        file.setRequestedSchema(ParquetSchemaUtil.pruneColumns(fileSchema, columns));
        this.reader = InternalReader.create(columns, fileSchema);
    }

    /** Null after the last row. */
    @Nullable
    StructLike next() throws IOException {
        while (leftInGroup == 0) {
            PageReadStore group = file.readNextRowGroup();
            if (group == null) {
                return null;
            }
            reader.setPageSource(group);
            leftInGroup = group.getRowCount();
        }
        leftInGroup--;
        return reader.read(null);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Gives the files' rows that are not deleted, as the shape has them, each with the time of its commit. */
    static void readLive(
            FileIO io,
            DeleteFiles deletes,
            List<LiveFile> files,
            TableShape shape,
            ObjLongConsumer<@Nullable Object[]> rows) {
        List<Integer> columns =
                IntStream.range(0, shape.fileSchema().columns().size()).boxed().toList();
        for (LiveFile file : files) {
            RoaringBitmap deleted = deletes.deletedRows(file);
            try (ParquetRows stored = new ParquetRows(io, file.data(), shape.fileSchema())) {
                int position = 0;
                for (StructLike next = stored.next(); next != null; next = stored.next()) {
                    if (!deleted.contains(position++)) {
                        @Nullable Object[] row = shape.toRow(next, columns);
                        rows.accept(TimedRows.values(row), TimedRows.timeMicros(row));
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
