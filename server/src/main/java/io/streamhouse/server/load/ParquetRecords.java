package io.streamhouse.server.load;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** The rows of a Parquet file, with one row group in memory at a time. */
final class ParquetRecords implements Records {
    private static final long MAX_ROW_GROUP_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private final ParquetFileReader file;
    private final MessageType schema;
    private final long rows;
    private @Nullable RecordReader<Group> group;
    private long leftInGroup;
    private long place;

    ParquetRecords(Path path) throws IOException {
        HadoopParquetConfiguration settings = new HadoopParquetConfiguration(new Configuration(false));
        try {
            file = new ParquetFileReader(
                    new LocalInputFile(path),
                    ParquetReadOptions.builder(settings)
                            .withCodecFactory(new BoundedCodecs(new CodecFactory(settings, 0), MAX_ROW_GROUP_BYTES))
                            .withUseHadoopVectoredIo(false)
                            .usePageChecksumVerification()
                            .build());
        } catch (IOException | RuntimeException e) {
            throw Refusals.invalid("The file is not Parquet, or is cut short or encrypted", "Copy or export it again.");
        }
        schema = file.getFileMetaData().getSchema();
        rows = file.getRecordCount();
        if (schema.getFieldCount() > MAX_COLUMNS) {
            file.close();
            throw Records.tooManyColumns("The file");
        }
        if (file.getRowGroups().stream()
                .mapToLong(BlockMetaData::getCompressedSize)
                .anyMatch(size -> size > MAX_ROW_GROUP_BYTES)) {
            file.close();
            throw Refusals.invalid(
                    "The file has a row group of more than " + (MAX_ROW_GROUP_BYTES >> 20)
                            + " MiB, an eighth of the server's heap",
                    "Write it with smaller row groups.");
        }
    }

    @Override
    public List<String> names() {
        return schema.getFields().stream().map(Type::getName).toList();
    }

    @Override
    public DataType declaredType(int column) {
        return ParquetCells.type(schema.getType(column));
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        if (place == rows) {
            return null;
        }
        place++;
        String column = "";
        try {
            while (group == null || leftInGroup == 0) {
                PageReadStore pages = file.readNextRowGroup();
                leftInGroup = pages.getRowCount();
                group = new ColumnIOFactory()
                        .getColumnIO(schema)
                        .getRecordReader(pages, new GroupRecordConverter(schema));
            }
            leftInGroup--;
            Group record = group.read();
            @Nullable Object[] row = new Object[schema.getFieldCount()];
            for (int index = 0; index < row.length; index++) {
                column = schema.getFieldName(index);
                row[index] = ParquetCells.cell(record, index);
            }
            return row;
        } catch (IOException | RuntimeException e) {
            throw Refusals.invalid(
                    "Row " + place + (column.isEmpty() ? "" : ", column " + Refusals.show(column))
                            + " of the Parquet file cannot be read: " + StreamhouseException.describe(e),
                    "The file is damaged, or is compressed with something other than Snappy, gzip, Zstandard or raw LZ4.");
        }
    }

    @Override
    public long place() {
        return place;
    }

    @Override
    public String placeName() {
        return "row";
    }

    @Override
    public double fraction() {
        return (double) place / Math.max(1, rows);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
