package io.streamhouse.storage.lake;

import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * A lake snapshot as plain Parquet files. No two live rows have the same key.
 *
 * @param fileColumns the name in the files of each column of the snapshot's schema, in its order; a value read from
 *     there needs at most a cast to the column's type
 */
public record LakeScan(List<String> fileColumns, List<DataFile> files) {
    /** A BIGINT in every file and in no schema: the time of the commit that made the row's version, in microseconds. */
    public static final String COMMIT_TIME_COLUMN = "_streamhouse_commit_micros";

    /** That column's field id, which is above those of all others. */
    public static final int COMMIT_TIME_FIELD_ID = 1_000_000_000;

    /**
     * One file, which never changes.
     *
     * @param location a local path or an {@code s3://} address
     * @param deleted row numbers from 0; shared, so not to be changed
     */
    public record DataFile(String location, long rows, long bytes, RoaringBitmap deleted) {}
}
