package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.index.DeletionVectorMeta;
import org.apache.paimon.index.IndexFileMeta;
import org.roaringbitmap.RoaringBitmap;

/**
 * Paimon's deletion vector files: a version byte, then for each data file a length, a magic number, a Roaring bitmap and
 * a checksum. Paimon's own classes for them hold a relocated bitmap that queries cannot use, and skip the checksum.
 */
final class VectorFiles {
    private VectorFiles() {}

    /** The deleted rows by the name of their data file. */
    static Map<String, RoaringBitmap> parse(byte[] file, IndexFileMeta meta) throws IOException {
        if (file.length != meta.fileSize()) {
            throw damaged(meta);
        }
        Map<String, RoaringBitmap> vectors = new HashMap<>();
        for (DeletionVectorMeta range : requireNonNull(meta.dvRanges()).values()) {
            int start = range.offset() + Integer.BYTES;
            if (ByteBuffer.wrap(file).getInt(start + range.length()) != checksum(file, start, range.length())) {
                throw damaged(meta);
            }
            RoaringBitmap rows = new RoaringBitmap();
            rows.deserialize(ByteBuffer.wrap(file).slice(start + Integer.BYTES, range.length() - Integer.BYTES));
            vectors.put(range.dataFileName(), rows);
        }
        return vectors;
    }

    static IndexFileMeta write(Place place, NewFiles created, Map<String, RoaringBitmap> vectors) throws IOException {
        String name = created.name("index-");
        LinkedHashMap<String, DeletionVectorMeta> ranges = new LinkedHashMap<>();
        int offset = 1;
        try (OutputStream out = created.create(place.vectorFile(name))) {
            out.write(DeletionVectorsIndexFile.VERSION_ID_V1);
            for (Map.Entry<String, RoaringBitmap> vector : vectors.entrySet()) {
                RoaringBitmap rows = vector.getValue();
                int length = Integer.BYTES + rows.serializedSizeInBytes();
                ByteBuffer bytes = ByteBuffer.allocate(length + 2 * Integer.BYTES);
                rows.serialize(bytes.putInt(length).putInt(BitmapDeletionVector.MAGIC_NUMBER));
                out.write(bytes.putInt(checksum(bytes.array(), Integer.BYTES, length))
                        .array());
                ranges.put(
                        vector.getKey(),
                        new DeletionVectorMeta(vector.getKey(), offset, length, rows.getLongCardinality()));
                offset = Math.addExact(offset, bytes.capacity());
            }
        }
        return new IndexFileMeta(
                DeletionVectorsIndexFile.DELETION_VECTORS_INDEX, name, offset, ranges.size(), ranges, null);
    }

    private static int checksum(byte[] bytes, int start, int length) {
        CRC32 sum = new CRC32();
        sum.update(bytes, start, length);
        return (int) sum.getValue();
    }

    private static IOException damaged(IndexFileMeta meta) {
        return new IOException("The deletion vector file " + meta.fileName() + " is damaged");
    }
}
