package io.streamhouse.catalog.table;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What holds for a stream besides its columns. Columns are named by id, so that they may be renamed.
 *
 * @param free whether its one column holds any fields, as a JSON object
 * @param lateness how far the event time of an entry may be behind that of an earlier one
 * @param maxLength how many entries are kept
 * @param redisKey the key that names it, unless that follows from its name
 */
public record StreamRules(
        boolean free,
        @Nullable Integer eventTimeId,
        Duration lateness,
        @Nullable Dedup dedup,
        @Nullable Duration retention,
        @Nullable Long maxLength,
        @Nullable String redisKey) {

    /** An entry is dropped if one with the same values in these columns, or in these free fields, came within the window. */
    public record Dedup(List<Integer> columnIds, List<String> fields, Duration window) {}

    /** The name of the event time's column, if there is one. */
    public @Nullable String eventTime(TableSchema schema) {
        return eventTimeId == null
                ? null
                : schema.columns().get(schema.indexOf(eventTimeId)).name();
    }

    /** Whether an option names the column. */
    public boolean needs(int columnId) {
        return Objects.equals(eventTimeId, columnId)
                || (dedup != null && dedup.columnIds().contains(columnId));
    }
}
