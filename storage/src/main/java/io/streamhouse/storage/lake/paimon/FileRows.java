package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.table.Projection;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.TimedRows;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.writable.WritableColumnVector;
import org.apache.paimon.format.parquet.ParquetInputFile;
import org.apache.paimon.format.parquet.reader.ParquetReaderUtil;
import org.apache.paimon.format.parquet.reader.VectorizedParquetRecordReader;
import org.apache.paimon.fs.Path;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.org.apache.parquet.ParquetReadOptions;
import org.apache.paimon.shade.org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.paimon.shade.org.apache.parquet.io.ColumnIOFactory;
import org.apache.paimon.shade.org.apache.parquet.schema.MessageType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads a data file's {@link TimedRows} in order, deleted or not. */
final class FileRows implements Closeable {
    private static final int BATCH_ROWS = 256;

    private final Shape shape;
    private final List<Integer> columns;
    private final @Nullable Projection projection;
    private final RecordReader<InternalRow> reader;
    private RecordReader.@Nullable RecordIterator<InternalRow> batch;

    /** Of each row only these columns, by their place in the schema, get values. */
    FileRows(FileStore files, Shape shape, LiveFile file, List<Integer> columns) throws IOException {
        this(files, shape, file, columns, null);
    }

    private FileRows(
            FileStore files, Shape shape, LiveFile file, List<Integer> columns, @Nullable Projection projection)
            throws IOException {
        this.projection = projection;
        this.shape = shape;
        this.columns = columns;
        DataField[] fields = Stream.concat(
                        columns.stream().map(shape.carriedFields()::get), Stream.of(ParquetOutput.COMMIT_TIME))
                .toArray(DataField[]::new);
        Path path = new Path(file.location());
        // Paimon's reader factory parses Hadoop's default settings for each file, which costs more than a small file.
        ParquetReadOptions options = ParquetReadOptions.builder(
                        new HadoopParquetConfiguration(new Configuration(false)))
                .usePageChecksumVerification()
                .build();
        ParquetFileReader parquet = new ParquetFileReader(
                ParquetInputFile.fromPath(
                        new StoreFileIo(files), path, file.meta().fileSize()),
                options,
                null);
        try {
            MessageType stored = parquet.getFileMetaData().getSchema();
            MessageType wanted = new MessageType(
                    stored.getName(),
                    Stream.of(fields).map(field -> stored.getType(field.name())).toList());
            parquet.setRequestedSchema(wanted);
            this.reader = new VectorizedParquetRecordReader(
                    path,
                    parquet,
                    stored,
                    ParquetReaderUtil.buildFieldsList(
                            fields, new ColumnIOFactory().getColumnIO(wanted), new RowType[fields.length]),
                    Stream.of(fields)
                            .map(field -> ParquetReaderUtil.createWritableColumnVector(BATCH_ROWS, field.type()))
                            .toArray(WritableColumnVector[]::new),
                    BATCH_ROWS);
        } catch (IOException | RuntimeException e) {
            parquet.close();
            throw e;
        }
    }

    /** Whole rows of the shape, which is the file's own or one that it evolved to. */
    static FileRows open(Place place, Shape shape, LiveFile file) throws IOException {
        Shape own = file.meta().schemaId() == shape.id() ? shape : place.shapeOf(file);
        return new FileRows(
                place.files(),
                own,
                file,
                IntStream.range(0, own.schema().columns().size()).boxed().toList(),
                own.id() == shape.id()
                        ? null
                        : Projection.between(TimedRows.schema(own.schema()), TimedRows.schema(shape.schema())));
    }

    /** Gives a snapshot's rows, each with the time of its commit. */
    static void readLive(Place place, Contents contents, ObjLongConsumer<@Nullable Object[]> rows) throws IOException {
        DeletedRows deleted = new DeletedRows(place, contents);
        for (LiveFile file : contents.files()) {
            RoaringBitmap dead = deleted.of(file);
            try (FileRows stored = open(place, contents.shape(), file)) {
                for (int position = 0; position < file.meta().rowCount(); position++) {
                    @Nullable Object[] row = stored.next();
                    if (!dead.contains(position)) {
                        rows.accept(TimedRows.values(row), TimedRows.timeMicros(row));
                    }
                }
            }
        }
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
        @Nullable Object[] row = new Object[shape.schema().columns().size() + 1];
        row[row.length - 1] = stored.getLong(columns.size());
        for (int field = 0; field < columns.size(); field++) {
            int column = columns.get(field);
            row[column] = Values.load(shape.type(column), stored, field);
        }
        return projection == null ? row : projection.apply(row);
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
