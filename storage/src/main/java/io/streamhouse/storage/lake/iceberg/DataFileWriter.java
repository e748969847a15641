package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.storage.lake.LakeScan;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet data file. */
final class DataFileWriter {
    private static final long ROW_GROUP_BYTES = 8L << 20;
    private static final int SIZE_CHECK_ROWS = 16;

    /**
     * Booleans cannot have one. DuckDB 1.5 hashes a binary value that is not plain text wrongly, and then skips the row
     * group that has it; a filter would likewise tell 0.0 from -0.0.
     */
    private static final Set<DataType> WITHOUT_BLOOM_FILTER = Set.of(
            DataType.Primitive.BOOLEAN, DataType.Primitive.BLOB, DataType.Primitive.REAL, DataType.Primitive.DOUBLE);

    private final TableShape shape;
    private final StoreFileIO.Output output;
    private final int rowGroupRows;
    private final ParquetProperties properties;
    private final ParquetFileWriter file;
    private final ParquetValueWriter<StructLike> values;
    private @Nullable RowGroup group;

    private static final class RowGroup {
        final ColumnChunkPageWriteStore pages;
        final ColumnWriteStore columns;
        int rows;

        RowGroup(TableShape shape, ParquetProperties properties) {
            pages = ParquetFiles.newRowGroup(shape.parquetSchema());
            columns = properties.newColumnWriteStore(shape.parquetSchema(), pages, pages);
        }
    }

    /** With Bloom filters on the key columns, each for {@code bloomRows} rows, unless that is 0. */
    DataFileWriter(TableShape shape, StoreFileIO.Output output, int rowGroupRows, long bloomRows) throws IOException {
        this.shape = shape;
        this.output = output;
        this.rowGroupRows = rowGroupRows;
        ParquetProperties.Builder builder =
                ParquetProperties.builder().withMinRowCountForPageSizeCheck(SIZE_CHECK_ROWS);
        for (int index : shape.columns().key()) {
            String name = shape.fileColumns().get(index);
            if (shape.columns().key().size() == 1) {
                builder.withDictionaryEncoding(name, false);
            }
            if (bloomRows > 0
                    && !WITHOUT_BLOOM_FILTER.contains(
                            shape.columns().columns().get(index).type())) {
                builder.withBloomFilterEnabled(name, true).withBloomFilterNDV(name, Math.min(bloomRows, rowGroupRows));
            }
        }
        this.properties = builder.build();
        this.file = ParquetFiles.create(output, shape.parquetSchema());
        this.values = InternalWriter.createWriter(shape.fileSchema(), shape.parquetSchema());
    }

    void add(@Nullable Object[] row) throws IOException {
        if (group == null) {
            group = new RowGroup(shape, properties);
            values.setColumnStore(group.columns);
        }
        values.write(0, shape.toStruct(row));
        group.columns.endRecord();
        group.rows++;
        if (group.rows == rowGroupRows
                || (group.rows % SIZE_CHECK_ROWS == 0 && group.columns.getBufferedSize() >= ROW_GROUP_BYTES)) {
            endRowGroup();
        }
    }

    /** Of the finished row groups. */
    long bytes() {
        return output.written();
    }

    DataFile finish(@Nullable Object partition) throws IOException {
        endRowGroup();
        file.end(Map.of());
        ParquetMetadata footer = file.getFooter();
        return DataFiles.builder(shape.spec())
                .withPath(output.location())
                .withFormat(FileFormat.PARQUET)
                .withPartition(shape.partitionStruct(partition))
                .withFileSizeInBytes(output.written())
                .withMetrics(
                        ofOwnColumns(ParquetUtil.footerMetrics(footer, values.metrics(), MetricsConfig.getDefault())))
                .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
                .build();
    }

    /** A manifest should name no field that the table never had. */
    private static Metrics ofOwnColumns(Metrics all) {
        return new Metrics(
                all.recordCount(),
                ofOwnColumns(all.columnSizes()),
                ofOwnColumns(all.valueCounts()),
                ofOwnColumns(all.nullValueCounts()),
                ofOwnColumns(all.nanValueCounts()),
                ofOwnColumns(all.lowerBounds()),
                ofOwnColumns(all.upperBounds()));
    }

    private static <T> Map<Integer, T> ofOwnColumns(Map<Integer, T> byField) {
        Map<Integer, T> own = new HashMap<>(byField);
        own.remove(LakeScan.COMMIT_TIME_FIELD_ID);
        return own;
    }

    private void endRowGroup() throws IOException {
        if (group != null) {
            file.startBlock(group.rows);
            group.columns.flush();
            group.pages.flushToFileWriter(file);
            file.endBlock();
            group.columns.close();
            group.pages.close();
            group = null;
        }
    }
}
