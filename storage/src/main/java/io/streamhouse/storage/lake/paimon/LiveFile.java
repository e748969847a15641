package io.streamhouse.storage.lake.paimon;

import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;

/** A data file as one snapshot has it. */
record LiveFile(BinaryRow partition, DataFileMeta meta, String location, Levels.Span span, long deletedRows) {
    String name() {
        return meta.fileName();
    }

    long liveRows() {
        return meta.rowCount() - deletedRows;
    }

    long liveBytes() {
        return Math.round((double) meta.fileSize() / meta.rowCount() * liveRows());
    }

    LiveFile withDeletedRows(long rows) {
        return new LiveFile(partition, meta, location, span, rows);
    }

    LiveFile atLevel(int level) {
        // Paimon's own upgrade only raises a level.
        DataFileMeta moved = DataFileMeta.create(
                meta.fileName(),
                meta.fileSize(),
                meta.rowCount(),
                meta.minKey(),
                meta.maxKey(),
                meta.keyStats(),
                meta.valueStats(),
                meta.minSequenceNumber(),
                meta.maxSequenceNumber(),
                meta.schemaId(),
                level,
                meta.extraFiles(),
                meta.creationTime(),
                0L,
                null,
                meta.fileSource().orElse(null),
                null,
                meta.externalPath().orElse(null),
                null,
                null);
        return new LiveFile(partition, moved, location, span, deletedRows);
    }
}
