package io.streamhouse.storage.lake.iceberg;

import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** A data file of a snapshot, with the one delete file or deletion vector that it may have. */
record LiveFile(DataFile data, @Nullable DeleteFile deletes) {
    String location() {
        return data.location();
    }

    long deletedRows() {
        return deletes == null ? 0 : deletes.recordCount();
    }

    long liveRows() {
        return data.recordCount() - deletedRows();
    }

    /** About what the rows that are left would take in a new file. */
    long liveBytes() {
        return (long) (data.fileSizeInBytes() * ((double) liveRows() / data.recordCount()));
    }
}
