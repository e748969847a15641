package io.streamhouse.catalog.read;

import org.jspecify.annotations.Nullable;

/**
 * A table as a statement names it, with any {@code $warm} or {@code $cold} still in its name. An exact match wins;
 * otherwise letter case is ignored.
 */
public record TableReference(@Nullable String schema, String table) {
    /** After the name of a table without a key, lets a query see the key that is made up for it. */
    public static final String KEYED = "$keyed";

    public TableReference withoutKeyed() {
        return table.endsWith(KEYED)
                ? new TableReference(schema, table.substring(0, table.length() - KEYED.length()))
                : this;
    }

    @Override
    public String toString() {
        return schema == null ? table : schema + "." + table;
    }
}
