package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.roaringbitmap.RoaringBitmap;

/**
 * Iceberg v3 deletion vectors, as the Puffin specification lays them out. Iceberg's own writer takes positions one at a
 * time, at a cost that follows all of a file's deletes; the stored form is the bitmap that we already hold.
 */
final class DeletionVectors {
    private static final int MAGIC = 0xD1D33964;

    /** The length, the magic, the number of 32-bit bitmaps and the high bits of the only one. */
    private static final int HEADER_BYTES = 3 * Integer.BYTES + Long.BYTES;

    private DeletionVectors() {}

    static RoaringBitmap read(FileStore files, DeleteFile vector) throws IOException {
        ByteBuffer blob = ByteBuffer.allocate(Math.toIntExact(vector.contentSizeInBytes()));
        try (SeekableByteChannel file = files.open(vector.location())) {
            StoreFileIO.readFully(file, vector.contentOffset(), blob);
        }
        if (blob.getInt(Integer.BYTES) != MAGIC || blob.getInt(blob.limit() - Integer.BYTES) != checksum(blob)) {
            throw new IOException("The lake file " + vector.location() + " is damaged");
        }
        RoaringBitmap rows = new RoaringBitmap();
        rows.deserialize(blob.position(HEADER_BYTES).slice());
        return rows;
    }

    /** Writes one Puffin file, and returns its vectors in the order of the map. */
    static List<DeleteFile> write(StoreFileIO.Output output, PartitionSpec spec, Map<DataFile, RoaringBitmap> deleted)
            throws IOException {
        List<FileMetadata.Builder> vectors = new ArrayList<>();
        try (PuffinWriter puffin = Puffin.write(output).createdBy("Streamhouse").build()) {
            deleted.forEach((data, rows) -> {
                BlobMetadata blob = puffin.write(new Blob(
                        StandardBlobTypes.DV_V1,
                        List.of(MetadataColumns.ROW_POSITION.fieldId()),
                        -1,
                        -1,
                        serialize(rows),
                        null,
                        Map.of(
                                "referenced-data-file",
                                data.location(),
                                "cardinality",
                                Long.toString(rows.getLongCardinality()))));
                vectors.add(FileMetadata.deleteFileBuilder(spec)
                        .ofPositionDeletes()
                        .withFormat(FileFormat.PUFFIN)
                        .withPath(output.location())
                        .withPartition(data.partition())
                        .withRecordCount(rows.getLongCardinality())
                        .withReferencedDataFile(data.location())
                        .withContentOffset(blob.offset())
                        .withContentSizeInBytes(blob.length()));
            });
        }
        return vectors.stream()
                .map(vector -> vector.withFileSizeInBytes(output.written()).build())
                .toList();
    }

    private static ByteBuffer serialize(RoaringBitmap rows) {
        ByteBuffer blob = ByteBuffer.allocate(HEADER_BYTES + rows.serializedSizeInBytes() + Integer.BYTES);
        blob.putInt(blob.limit() - 2 * Integer.BYTES).putInt(MAGIC);
        rows.serialize(blob.order(ByteOrder.LITTLE_ENDIAN).putLong(1).putInt(0));
        return blob.order(ByteOrder.BIG_ENDIAN)
                .putInt(blob.limit() - Integer.BYTES, checksum(blob))
                .rewind();
    }

    private static int checksum(ByteBuffer blob) {
        CRC32 checksum = new CRC32();
        checksum.update(blob.slice(Integer.BYTES, blob.limit() - 2 * Integer.BYTES));
        return (int) checksum.getValue();
    }
}
