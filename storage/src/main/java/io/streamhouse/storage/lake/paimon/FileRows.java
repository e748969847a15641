package io.streamhouse.storage.lake.paimon;

import io.streamhouse.storage.file.FileStore;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.format.parquet.ParquetReaderFactory;
import org.apache.paimon.options.Options;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/** Reads a data file's rows in order, deleted or not. */
final class FileRows implements Closeable {
    private static final int BATCH_ROWS = 256;

    private final Shape shape;
    private final List<Integer> columns;
    private final RecordReader<InternalRow> reader;
    private RecordReader.@Nullable RecordIterator<InternalRow> batch;

    /** Of each row only these columns, by their place in the schema, get values. */
    FileRows(FileStore files, Shape shape, LiveFile file, List<Integer> columns) throws IOException {
        this.shape = shape;
        this.columns = columns;
        RowType type =
                new RowType(columns.stream().map(shape.carriedFields()::get).toList());
        this.reader = new ParquetReaderFactory(new Options(), type, BATCH_ROWS, FilterCompat.NOOP)
                .createReader(new FormatReaderContext(
                        new StoreFileIo(files),
                        new org.apache.paimon.fs.Path(file.location()),
                        file.meta().fileSize()));
    }

    /** There must be one more, by the file's row count. */
    @Nullable
    Object[] next() throws IOException {
        InternalRow stored = batch == null ? null : batch.next();
        while (stored == null) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("Interrupted while reading a lake file");
            }
            batch = reader.readBatch();
            if (batch == null) {
                throw new EOFException("A lake file has fewer rows than its manifest says");
            }
            stored = batch.next();
        }
        @Nullable Object[] row = new Object[shape.schema().columns().size()];
        for (int field = 0; field < columns.size(); field++) {
            int column = columns.get(field);
            row[column] = Values.load(shape.type(column), stored, field);
        }
        return row;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
