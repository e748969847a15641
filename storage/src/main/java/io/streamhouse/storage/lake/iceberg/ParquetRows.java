package io.streamhouse.storage.lake.iceberg;

import java.io.Closeable;
import java.io.IOException;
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
}
