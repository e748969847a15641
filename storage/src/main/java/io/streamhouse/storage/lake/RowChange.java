package io.streamhouse.storage.lake;

import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import org.jspecify.annotations.Nullable;

/**
 * The net change of one key between two cuts.
 *
 * @param existed whether the key had a row at the first cut
 * @param values its row at the second cut; of a deleted row, only the key columns have values
 * @param deleted whether the key has no row at the second cut; then it had one at the first
 * @param timeMicros the time of the commit that made the row
 */
@SuppressWarnings("ArrayRecordComponent") // Copying every row would cost more than it protects.
public record RowChange(Key key, boolean existed, @Nullable Object[] values, boolean deleted, long timeMicros) {
    /** A row for a table that may or may not have its key. */
    public static RowChange put(TableSchema schema, @Nullable Object[] values, long timeMicros) {
        return new RowChange(Key.of(schema, values), false, values, false, timeMicros);
    }

    /** See {@link TimedRows}. */
    public @Nullable Object[] timed() {
        return TimedRows.of(values, timeMicros);
    }
}
