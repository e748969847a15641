package io.streamhouse.storage.lake;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A lake snapshot as plain Parquet files. No two live rows have the same key.
 *
 * @param fileColumns the name in the files of each column of the snapshot's schema, in its order; a value read from
 *     there needs at most a cast to the column's type
 * @param fieldIds given only if some files may be of an earlier schema, so that names cannot be relied on: the Parquet
 *     field id of each column. A file that lacks the field has NULL there
 */
public record LakeScan(
        List<String> fileColumns,
        List<DataFile> files,
        @Nullable List<Integer> fieldIds) {
    /** A BIGINT in every file and in no schema: the time of the commit that made the row's version, in microseconds. */
    public static final String COMMIT_TIME_COLUMN = "_streamhouse_commit_micros";

    /** That column's field id, which is above those of all others. */
    public static final int COMMIT_TIME_FIELD_ID = 1_000_000_000;

    public LakeScan(List<String> fileColumns, List<DataFile> files) {
        this(fileColumns, files, null);
    }

    /**
     * One file, which never changes.
     *
     * @param location a local path or an {@code s3://} address
     * @param deleted row numbers from 0; shared, so not to be changed
     */
    public record DataFile(String location, long rows, long bytes, RoaringBitmap deleted) {}
}
