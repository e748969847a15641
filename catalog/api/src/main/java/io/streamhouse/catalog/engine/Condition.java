package io.streamhouse.catalog.engine;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.StoredValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of one column that a query wants. Text is ordered by its UTF-8 bytes. */
public record Condition(String column, List<Range> ranges, boolean nullAllowed) {
    /** The bounds are {@link StoredValue}s of the column's type; null is no bound. */
    public record Range(
            @Nullable String low,
            boolean lowIncluded,
            @Nullable String high,
            boolean highIncluded) {
        public static Range of(
                DataType type, @Nullable Object low, boolean lowIncluded, @Nullable Object high, boolean highIncluded) {
            return new Range(
                    low == null ? null : StoredValue.write(type, low), lowIncluded,
                    high == null ? null : StoredValue.write(type, high), highIncluded);
        }

        public static Range only(DataType type, Object value) {
            return of(type, value, true, value, true);
        }
    }
}
