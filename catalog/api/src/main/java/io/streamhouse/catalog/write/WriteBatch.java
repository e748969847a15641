package io.streamhouse.catalog.write;

import org.jspecify.annotations.Nullable;

/**
 * What goes with the rows of one transaction.
 *
 * @param sequence counts a writer's batches from 1
 * @param overwrite whether the table is to have these rows alone
 * @param rewindTo the rows apply to the table as it was at this point, and all later changes are undone, whoever made them
 * @param bookmark the writer's own note of where to resume
 * @param completeMicros the time up to which the table is complete with this batch
 * @param last whether the writer is done, and may soon be forgotten
 */
public record WriteBatch(
        long sequence,
        boolean overwrite,
        @Nullable Point rewindTo,
        @Nullable String bookmark,
        @Nullable Long completeMicros,
        boolean last) {
    public static final int LONGEST_BOOKMARK = 4096;

    /** A place in a table's changelog. */
    public record Point(long generation, long offset) {}

    public static WriteBatch of(long sequence) {
        return new WriteBatch(sequence, false, null, null, null, false);
    }

    public WriteBatch overwriting(boolean next) {
        return new WriteBatch(sequence, next, rewindTo, bookmark, completeMicros, last);
    }

    public WriteBatch rewindingTo(@Nullable Point next) {
        return new WriteBatch(sequence, overwrite, next, bookmark, completeMicros, last);
    }

    public WriteBatch withBookmark(@Nullable String next) {
        return new WriteBatch(sequence, overwrite, rewindTo, next, completeMicros, last);
    }

    public WriteBatch completeTo(@Nullable Long micros) {
        return new WriteBatch(sequence, overwrite, rewindTo, bookmark, micros, last);
    }

    public WriteBatch ending(boolean next) {
        return new WriteBatch(sequence, overwrite, rewindTo, bookmark, completeMicros, next);
    }
}
