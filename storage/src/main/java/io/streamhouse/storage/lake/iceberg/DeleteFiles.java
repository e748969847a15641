package io.streamhouse.storage.lake.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.roaringbitmap.RoaringBitmap;

/** Reads and writes the deleted rows of data files in either of Iceberg's forms, and keeps recent ones in memory. */
final class DeleteFiles {
    private static final long CACHE_BYTES = 64L << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 400;
    private static final RoaringBitmap NONE = new RoaringBitmap();

    private final FileStore files;
    private final Cache<String, RoaringBitmap> cache = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHE_BYTES)
            .<String, RoaringBitmap>weigher((name, rows) -> ENTRY_OVERHEAD_BYTES + rows.getSizeInBytes())
            .build();

    DeleteFiles(FileStore files) {
        this.files = files;
    }

    /** Shared, so not to be changed. */
    RoaringBitmap deletedRows(LiveFile file) {
        DeleteFile deletes = file.deletes();
        if (deletes == null) {
            return NONE;
        }
        RoaringBitmap rows = cache.getIfPresent(name(deletes));
        if (rows == null) {
            try {
                rows = deletes.format() == FileFormat.PUFFIN
                        ? DeletionVectors.read(files, deletes)
                        : PositionDeletes.read(new StoreFileIO(files), deletes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (rows.getLongCardinality() != deletes.recordCount()) {
                throw new IllegalStateException("The lake file " + deletes.location() + " is damaged");
            }
            cache.put(name(deletes), rows);
        }
        return rows;
    }

    /** Writes all the deleted rows of each data file. The bitmaps are not to be changed afterwards. */
    List<DeleteFile> write(TableFiles table, PartitionSpec spec, Map<DataFile, RoaringBitmap> deleted, Staging staging)
            throws IOException {
        String folder = table.dataFolder(false);
        List<DeleteFile> written = new ArrayList<>();
        if (!table.target().layout().deletionVectors()) {
            for (Map.Entry<DataFile, RoaringBitmap> each : deleted.entrySet()) {
                written.add(PositionDeletes.write(
                        staging.create(folder, "-deletes.parquet"), spec, each.getKey(), each.getValue()));
            }
        } else if (!deleted.isEmpty()) {
            written.addAll(DeletionVectors.write(staging.create(folder, "-deletes.puffin"), spec, deleted));
        }
        Iterator<DeleteFile> inOrder = written.iterator();
        deleted.values().forEach(rows -> cache.put(name(inOrder.next()), rows));
        return written;
    }

    void forget(DeleteFile deletes) {
        cache.invalidate(name(deletes));
    }

    /** Deletion vectors share a file. */
    static String name(DeleteFile deletes) {
        return deletes.contentOffset() == null
                ? deletes.location()
                : deletes.location() + "#" + deletes.contentOffset();
    }
}
