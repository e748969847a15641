package io.streamhouse.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers a lookup that only picks columns, for which DuckDB would take several times as long as the lookup itself. */
final class PlainSelection {
    private static final Set<String> PLAIN_QUERY =
            Set.of("type", "cte_map", "select_list", "from_table", "where_clause", "aggregate_handling");
    private static final Set<String> PLAIN_STAR = Set.of("class", "type", "query_location", "columns", "unpacked");

    private PlainSelection() {}

    /** Takes the rows with the key that the query fixes. Null if the query does anything more. */
    static @Nullable Result of(QueryTree tree, TableSchema schema, List<@Nullable Object[]> rows) {
        JsonNode root = tree.root();
        JsonNode where = root.path("where_clause");
        int conditions = where.path("type").asText().equals("CONJUNCTION_AND")
                ? where.path("children").size()
                : 1;
        if (conditions != schema.key().size()
                || !hasOnly(root, PLAIN_QUERY)
                || root.path("cte_map").has("map")
                || !root.path("aggregate_handling").asText().equals("STANDARD_HANDLING")) {
            return null;
        }
        List<Column> shown = new ArrayList<>();
        for (JsonNode item : root.path("select_list")) {
            List<Column> named = schema.columns().stream()
                    .filter(column -> KeyLookup.names(item, root.path("from_table"), column))
                    .toList();
            if (item.path("class").asText().equals("STAR")
                    && hasOnly(item, PLAIN_STAR)
                    && !item.path("columns").asBoolean()) {
                shown.addAll(schema.columns());
            } else if (item.path("class").asText().equals("COLUMN_REF") && named.size() == 1) {
                shown.add(named.get(0)
                        .withName(item.path("alias").asText(named.get(0).name())));
            } else {
                return null;
            }
        }
        return Result.of(
                shown,
                rows.stream()
                        .<@Nullable Object[]>map(row -> shown.stream()
                                .map(column -> row[schema.indexOf(column.id())])
                                .toArray())
                        .toList());
    }

    private static boolean hasOnly(JsonNode node, Set<String> members) {
        return node.properties().stream().allMatch(member -> members.contains(member.getKey()));
    }
}
