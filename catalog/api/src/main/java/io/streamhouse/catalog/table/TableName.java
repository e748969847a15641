package io.streamhouse.catalog.table;

/** A table's exact name within its workspace. */
public record TableName(String schema, String table) {
    @Override
    public String toString() {
        return schema + "." + table;
    }
}
