package io.streamhouse.catalog.feed;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What one transaction did to one row, in the columns that were asked for.
 *
 * @param micros the commit's time. With the row's key it names the change, however often it is read
 * @param before null for an insert and in a snapshot
 * @param after null for a delete
 */
@SuppressWarnings("ArrayRecordComponent") // Copying every row would cost more than it protects.
public record Change(
        Kind kind,
        long micros,
        @Nullable Object @Nullable [] before,
        @Nullable Object @Nullable [] after) {
    /** A {@code SNAPSHOT} is a row that the table had at the start, with the time of the commit that made it. */
    public enum Kind {
        SNAPSHOT,
        INSERT,
        UPDATE,
        DELETE
    }

    /** The row after the change, or the one that it deleted. */
    public @Nullable Object[] row() {
        return after != null ? after : requireNonNull(before);
    }
}
