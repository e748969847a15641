package io.streamhouse.catalog.access;

import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one principal may see of one table: the rows that pass every filter, with each masked column's value replaced. Filters test
 * the values as they are stored.
 *
 * @param roles all that the user has, also through other roles
 * @param masks expressions in DuckDB's dialect, by column id
 */
public record Policy(String user, Set<String> roles, List<Filter> filters, Map<Integer, String> masks) {
    public static final Policy NONE = new Policy("", Set.of(), List.of(), Map.of());

    /**
     * A condition in DuckDB's dialect.
     *
     * @param columns the id of each column that it names, by the name that it uses
     */
    public record Filter(String condition, Map<String, Integer> columns) {}

    public boolean restricts() {
        return !filters.isEmpty() || !masks.isEmpty();
    }

    /** Then the rows that the user sees have no key. */
    public boolean masksKeyOf(TableSchema schema) {
        return schema.keyColumns().stream().anyMatch(column -> masks.containsKey(column.id()));
    }
}
