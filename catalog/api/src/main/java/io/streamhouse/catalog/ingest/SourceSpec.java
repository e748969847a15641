package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.table.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to read from.
 *
 * @param url holds the password, so it is never shown
 * @param tables those asked for, by their names in the source; empty means all, also future ones
 * @param handle the name of whatever Streamhouse creates in the source, such as its slot
 * @param options those that are the connector's own
 * @param guardedUser who gave the URL, unless that was an administrator
 */
public record SourceSpec(
        String name,
        SourceKind kind,
        String url,
        List<TableName> tables,
        String handle,
        Map<String, String> options,
        @Nullable String guardedUser) {
    private static final String DEFAULT_SCHEMA = "public";

    public SourceSpec {
        tables = List.copyOf(tables);
        options = Map.copyOf(options);
    }

    public SourceSpec(
            String name,
            SourceKind kind,
            String url,
            List<TableName> tables,
            String handle,
            Map<String, String> options) {
        this(name, kind, url, tables, handle, options, null);
    }

    public SourceSpec withUrl(String next, @Nullable String user) {
        return new SourceSpec(name, kind, next, tables, handle, options, user);
    }

    public SourceSpec withOptions(Map<String, String> next) {
        return new SourceSpec(name, kind, url, tables, handle, next, guardedUser);
    }

    public SourceSpec withTables(List<TableName> next) {
        return new SourceSpec(name, kind, url, next, handle, options, guardedUser);
    }

    /** The name here of a table that has the given name in the source. */
    public TableName localName(TableName inSource) {
        return new TableName(
                inSource.schema().equals(DEFAULT_SCHEMA) ? name : name + "_" + inSource.schema(), inSource.table());
    }

    @Override
    public String toString() {
        return name;
    }
}
