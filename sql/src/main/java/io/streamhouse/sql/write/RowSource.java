package io.streamhouse.sql.write;

import org.jspecify.annotations.Nullable;

/** The rows that a statement brings, read once and by one thread. */
public interface RowSource {
    /** The next row, or null after the last. Whatever it throws fails the statement. */
    @Nullable
    Object @Nullable [] next();

    /** Where the row last given came from, such as its line. Errors name it. */
    long place();

    /** What a place is called. */
    default String placeName() {
        return "row";
    }
}
