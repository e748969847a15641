package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.cut.TableCut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** How one snapshot's files differ from its parent's. */
final class FileChanges {
    private final List<DataFile> added = new ArrayList<>();
    private final Map<DataFile, RoaringBitmap> deleted = new LinkedHashMap<>();
    private final Set<String> removedData = new HashSet<>();
    private final Set<String> losingDeletes = new HashSet<>();
    private int filesRemoved;

    /** A new file, some of whose rows may already be deleted. */
    void add(DataFile file, RoaringBitmap deletedRows) {
        added.add(file);
        if (!deletedRows.isEmpty()) {
            deleted.put(file, deletedRows);
        }
    }

    void remove(LiveFile file) {
        removedData.add(file.location());
        filesRemoved++;
        removeDeletes(file);
    }

    /** Gives a file a new set of deleted rows, which takes in its old one. */
    void setDeleted(LiveFile file, RoaringBitmap deletedRows) {
        if (deletedRows.getLongCardinality() == file.data().recordCount()) {
            remove(file);
        } else {
            removeDeletes(file);
            deleted.put(file.data(), deletedRows);
        }
    }

    int filesRemoved() {
        return filesRemoved;
    }

    /** Writes the delete files and the manifests. */
    Snapshot write(TableFiles table, TableMetadata metadata, TableCut cut, boolean rewrite, Staging staging)
            throws IOException {
        deleted.values().forEach(RoaringBitmap::runOptimize);
        List<DeleteFile> deletes = table.deletes().write(table, metadata.spec(), deleted, staging);
        return new SnapshotWriter(table.manifests(), metadata, staging)
                .write(cut, rewrite, added, deletes, this::removes);
    }

    private void removeDeletes(LiveFile file) {
        if (file.deletes() != null) {
            losingDeletes.add(file.location());
            filesRemoved++;
        }
    }

    private boolean removes(ContentFile<?> file) {
        return file instanceof DeleteFile deletes
                ? losingDeletes.contains(deletes.referencedDataFile())
                : removedData.contains(file.location());
    }
}
