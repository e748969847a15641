package io.streamhouse.storage.lake.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * Iceberg v2 position delete files, each for one data file. Such a file is written anew whenever it gains a row, so its
 * pages are laid out directly: a row-by-row writer spends most of its time hashing and comparing the one path.
 */
final class PositionDeletes {
    private static final int PAGE_ROWS = 32_768;
    private static final MessageType SCHEMA = ParquetSchemaUtil.convert(DeleteSchemaUtil.pathPosSchema(), "table");
    private static final Schema POSITIONS = new Schema(MetadataColumns.DELETE_FILE_POS);

    private PositionDeletes() {}

    static RoaringBitmap read(FileIO io, DeleteFile file) throws IOException {
        RoaringBitmapWriter<RoaringBitmap> positions =
                RoaringBitmapWriter.writer().get();
        try (ParquetRows rows = new ParquetRows(io, file, POSITIONS)) {
            for (StructLike row = rows.next(); row != null; row = rows.next()) {
                positions.add(Math.toIntExact(row.get(0, Long.class)));
            }
        }
        return positions.get();
    }

    static DeleteFile write(StoreFileIO.Output output, PartitionSpec spec, DataFile data, RoaringBitmap rows)
            throws IOException {
        byte[] path = data.location().getBytes(UTF_8);
        int count = rows.getCardinality();
        ParquetFileWriter file = ParquetFiles.create(output, SCHEMA);
        try (ColumnChunkPageWriteStore pages = ParquetFiles.newRowGroup(SCHEMA)) {
            writePaths(pages, path, count);
            writePositions(pages, rows);
            file.startBlock(count);
            pages.flushToFileWriter(file);
            file.endBlock();
        }
        file.end(Map.of("delete-type", "position"));
        // Readers older than the referenced_data_file field tell the one data file from the path's bounds.
        Map<Integer, ByteBuffer> bounds = Map.of(MetadataColumns.DELETE_FILE_PATH.fieldId(), ByteBuffer.wrap(path));
        return FileMetadata.deleteFileBuilder(spec)
                .ofPositionDeletes()
                .withFormat(FileFormat.PARQUET)
                .withPath(output.location())
                .withPartition(data.partition())
                .withFileSizeInBytes(output.written())
                .withMetrics(new Metrics((long) count, null, null, null, null, bounds, bounds))
                .withReferencedDataFile(data.location())
                .build();
    }

    /** A dictionary of one entry, and one run of its index. */
    @SuppressWarnings("deprecation") // PLAIN_DICTIONARY is what version 1 pages, which every engine reads, call it.
    private static void writePaths(ColumnChunkPageWriteStore pages, byte[] path, int count) throws IOException {
        ColumnDescriptor column = SCHEMA.getColumns().get(0);
        Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
        statistics.updateStats(Binary.fromConstantByteArray(path));
        PageWriter writer = pages.getPageWriter(column);
        writer.writeDictionaryPage(new DictionaryPage(
                BytesInput.concat(BytesInput.fromInt(path.length), BytesInput.from(path)),
                1,
                Encoding.PLAIN_DICTIONARY));
        BytesInput bitWidth = BytesInput.from(new byte[] {1});
        BytesInput run =
                BytesInput.concat(bitWidth, BytesInput.fromUnsignedVarInt(count << 1), BytesInput.from(new byte[1]));
        writer.writePage(run, count, count, statistics, Encoding.RLE, Encoding.RLE, Encoding.PLAIN_DICTIONARY);
    }

    private static void writePositions(ColumnChunkPageWriteStore pages, RoaringBitmap rows) throws IOException {
        ColumnDescriptor column = SCHEMA.getColumns().get(1);
        ByteBuffer page = ByteBuffer.allocate(Math.min(rows.getCardinality(), PAGE_ROWS) * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        for (IntIterator positions = rows.getIntIterator(); positions.hasNext(); page.clear()) {
            while (positions.hasNext() && page.hasRemaining()) {
                page.putLong(positions.next());
            }
            int count = page.position() / Long.BYTES;
            Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
            statistics.updateStats(page.getLong(0));
            statistics.updateStats(page.getLong(page.position() - Long.BYTES));
            BytesInput values = BytesInput.from(page.array(), 0, page.position());
            pages.getPageWriter(column)
                    .writePage(values, count, count, statistics, Encoding.RLE, Encoding.RLE, Encoding.PLAIN);
        }
    }
}
