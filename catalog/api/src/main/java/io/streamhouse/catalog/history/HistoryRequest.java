package io.streamhouse.catalog.history;

import io.streamhouse.catalog.read.TableReference;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the versions of a table that were valid, began or ended at some time between two others, both included. The
 * plan may hold more. A bound that is given must be a time that is {@linkplain KeptTimes kept}, and no gap may lie between two.
 */
public record HistoryRequest(
        TableReference table,
        @Nullable Long fromMicros,
        @Nullable Long toMicros) {
    /** Every version that is kept. */
    public static HistoryRequest all(TableReference table) {
        return new HistoryRequest(table, null, null);
    }

    public static HistoryRequest asOf(TableReference table, long micros) {
        return new HistoryRequest(table, micros, micros);
    }
}
