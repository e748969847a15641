package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * What a grant is on: a workspace, or in it a source, one of its schemas, or a table.
 *
 * @param sourceId 0 for the whole workspace. A native schema is stored as a source
 * @param schema null for all of the source's, and for a table
 * @param tableId 0 unless it is one table
 */
public record Scope(
        String workspace, long sourceId, @Nullable String schema, long tableId) {
    public static Scope ofWorkspace(String name) {
        return new Scope(name, 0, null, 0);
    }

    public static Scope of(SourceRecord source) {
        return new Scope(source.workspace(), source.id(), null, 0);
    }

    public static Scope ofSchema(SourceRecord source, String schema) {
        return source.isNative() ? of(source) : new Scope(source.workspace(), source.id(), schema, 0);
    }

    public static Scope ofTable(String workspace, Table table) {
        return new Scope(workspace, table.sourceId(), null, table.id());
    }

    /** For a table of this scope's workspace. */
    public boolean has(Table table) {
        return sourceId == 0
                || (sourceId == table.sourceId()
                        && (tableId == 0 || tableId == table.id())
                        && (schema == null
                                || schema.equalsIgnoreCase(table.name().schema())));
    }

    /** A table's scope does not say its schema, so a schema's among several of one source has none. */
    public boolean has(Scope inner) {
        return workspace.equals(inner.workspace())
                && tableId == 0
                && (sourceId == 0 || sourceId == inner.sourceId())
                && (schema == null || schema.equalsIgnoreCase(inner.schema()));
    }
}
