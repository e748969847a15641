package io.streamhouse.catalog.read;

import org.jspecify.annotations.Nullable;

/**
 * A table as a statement names it, with any {@code $warm} or {@code $cold} still in its name. An exact match wins;
 * otherwise letter case is ignored.
 */
public record TableReference(@Nullable String schema, String table) {
    @Override
    public String toString() {
        return schema == null ? table : schema + "." + table;
    }
}
