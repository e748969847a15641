package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.storage.lake.LakeScan;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.parquet.ParquetSchemaConverter;
import org.apache.paimon.format.parquet.writer.ParquetRowDataWriter;
import org.apache.paimon.format.parquet.writer.StreamOutputFile;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetWriter;
import org.apache.paimon.shade.org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.paimon.shade.org.apache.parquet.io.api.RecordConsumer;
import org.apache.paimon.shade.org.apache.parquet.schema.MessageType;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/** Sets up Paimon's Parquet writer for rows of a sequence number, a row kind, {@link Shape#carriedFields} and a commit time. */
final class ParquetOutput extends ParquetWriter.Builder<InternalRow, ParquetOutput> {
    static final int SYSTEM_COLUMNS = 2;
    static final DataField COMMIT_TIME = new DataField(
            LakeScan.COMMIT_TIME_FIELD_ID,
            LakeScan.COMMIT_TIME_COLUMN,
            DataTypes.BIGINT().notNull());

    private static final long COLUMN_CHUNK_BYTES = 256L << 10;
    private static final long MIN_ROW_GROUP_BYTES = 1L << 20;
    private static final long MAX_ROW_GROUP_BYTES = 8L << 20;
    private static final int PAGE_BYTES = 128 << 10;
    private static final int STATISTICS_BYTES = 512;
    private static final long MAX_BLOOM_ROWS = 100_000;

    /** Booleans cannot have one, and DuckDB 1.5 would miss a binary value or one of the two zeros by it. */
    private static final Set<DataType> WITHOUT_BLOOM_FILTER = Set.of(
            DataType.Primitive.BOOLEAN, DataType.Primitive.BLOB, DataType.Primitive.REAL, DataType.Primitive.DOUBLE);

    private final Shape shape;

    private ParquetOutput(PositionOutputStream out, Shape shape) {
        super(new StreamOutputFile(out));
        this.shape = shape;
    }

    /** The key columns get Bloom filters for {@code bloomRows} rows, unless that is 0. Closing it leaves the stream open. */
    static ParquetWriter<InternalRow> open(PositionOutputStream out, Shape shape, long bloomRows) throws IOException {
        // Without Hadoop's defaults, which take longer to load than a small file takes to write.
        Configuration settings = new Configuration(false);
        settings.set("parquet.compression.codec.zstd.level", "1");
        // Paimon's Parquet cannot limit a row group's rows, so a narrow table gets fewer bytes.
        long rowGroupBytes = Math.max(
                MIN_ROW_GROUP_BYTES, COLUMN_CHUNK_BYTES * shape.fields().size());
        ParquetOutput builder = new ParquetOutput(out, shape)
                .withConf(settings)
                .withCompressionCodec(CompressionCodecName.ZSTD)
                .withRowGroupSize(Math.min(MAX_ROW_GROUP_BYTES, rowGroupBytes))
                .withPageSize(PAGE_BYTES)
                .withMinRowCountForPageSizeCheck(16)
                .withStatisticsTruncateLength(STATISTICS_BYTES);
        for (int column : shape.sortKey()) {
            String name = shape.fields().get(column).name();
            builder.withDictionaryEncoding(name, shape.sortKey().size() > 1);
            if (bloomRows > 0 && !WITHOUT_BLOOM_FILTER.contains(shape.type(column))) {
                builder.withBloomFilterNDV(name, Math.min(bloomRows, MAX_BLOOM_ROWS));
            }
        }
        return builder.build();
    }

    @Override
    protected ParquetOutput self() {
        return this;
    }

    @Override
    @SuppressWarnings("deprecation") // Abstract, and what its replacement calls.
    protected WriteSupport<InternalRow> getWriteSupport(Configuration settings) {
        MessageType declared = ParquetSchemaConverter.convertToParquetMessageType(withSystemColumns(shape.fields()));
        return new WriteSupport<>() {
            private @Nullable ParquetRowDataWriter rows;

            @Override
            public WriteContext init(Configuration unused) {
                return new WriteContext(declared, Map.of());
            }

            @Override
            public void prepareForWrite(RecordConsumer consumer) {
                rows = new ParquetRowDataWriter(consumer, withSystemColumns(shape.carriedFields()), declared, settings);
            }

            @Override
            public void write(InternalRow row) {
                requireNonNull(rows).write(row);
            }
        };
    }

    private static RowType withSystemColumns(List<DataField> fields) {
        return new RowType(Stream.of(
                        List.of(SpecialFields.SEQUENCE_NUMBER, SpecialFields.VALUE_KIND), fields, List.of(COMMIT_TIME))
                .flatMap(List::stream)
                .toList());
    }
}
