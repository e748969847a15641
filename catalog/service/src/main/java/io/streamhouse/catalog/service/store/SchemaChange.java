package io.streamhouse.catalog.service.store;

import org.jspecify.annotations.Nullable;

/**
 * One change of a table's columns, for people to read.
 *
 * @param micros the time of the source's cut when it took effect here
 * @param column its name afterwards, or for a dropped one its last; null for a change of the key
 */
public record SchemaChange(
        long micros,
        Kind kind,
        @Nullable String column,
        @Nullable String before,
        @Nullable String after) {
    /** {@code before} and {@code after} are types, but names for {@code RENAMED} and the key's columns for {@code REKEYED}. */
    public enum Kind {
        ADDED,
        DROPPED,
        RENAMED,
        RETYPED,
        REKEYED
    }
}
