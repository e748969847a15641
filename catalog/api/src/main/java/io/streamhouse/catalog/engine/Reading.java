package io.streamhouse.catalog.engine;

import org.jspecify.annotations.Nullable;

/**
 * A table, and when to read it.
 *
 * @param table may end in a suffix such as {@code $warm} or {@code $history}. An exact match wins; otherwise case is ignored
 * @param moment from {@link EngineCatalog#holdMoment}; null reads the latest cut
 * @param asOfMicros for time travel
 */
public record Reading(
        String schema,
        String table,
        @Nullable String moment,
        @Nullable Long asOfMicros) {
    public static Reading latest(String schema, String table) {
        return new Reading(schema, table, null, null);
    }

    public Reading at(@Nullable String next) {
        return new Reading(schema, table, next, asOfMicros);
    }
}
