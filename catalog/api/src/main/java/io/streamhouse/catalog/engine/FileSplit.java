package io.streamhouse.catalog.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file of the lake, which the engine reads itself and may split further.
 *
 * @param location a local path or an {@code s3://} address
 * @param deleted the numbers, from 0, of the rows that are deleted or that the tail replaces: a 32-bit Roaring bitmap in
 *     its portable form
 * @param fields one for each of the plan's columns. The file may hold a narrower type of the column, and Paimon's hold UUID and
 *     TIME in other types
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes the bitmap.
public record FileSplit(String location, long bytes, long rows, byte[] deleted, List<Field> fields) {
    /**
     * Where a column is in the file: by Parquet field id if one is given, and then a file without that field has NULL;
     * otherwise by name. With neither, every row has the column's initial value.
     */
    public record Field(@Nullable Integer id, @Nullable String name) {}
}
