package io.streamhouse.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Set;

/** Tells the queries whose conditions cannot fail on any row. Those may meet hidden rows, and so can be applied by the scan. */
final class HarmlessConditions {
    private static final Set<DataType> WHOLE_NUMBERS = Set.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT);
    private static final Set<String> CONNECTIVES = Set.of("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT");

    private HarmlessConditions() {}

    /** True only if the query reads that table alone, and does no more with it than compare its columns with constants in WHERE. */
    static boolean in(QueryTree tree, TableSchema schema) {
        JsonNode root = tree.root();
        JsonNode from = root.path("from_table");
        return tree.tables().size() == 1
                && tree.isTable(from)
                && !from.has("column_name_alias")
                && !root.has("having")
                && !root.has("qualify")
                && !root.findValuesAsText("class").contains("SUBQUERY")
                && (!root.has("where_clause") || isHarmless(root.path("where_clause"), from, schema));
    }

    private static boolean isHarmless(JsonNode condition, JsonNode from, TableSchema schema) {
        String type = condition.path("type").asText();
        List<JsonNode> children = condition.path("children").valueStream().toList();
        if (CONNECTIVES.contains(type)) {
            return children.stream().allMatch(child -> isHarmless(child, from, schema));
        }
        List<JsonNode> operands =
                switch (condition.path("class").asText()) {
                    case "COMPARISON" -> List.of(condition.path("left"), condition.path("right"));
                    case "BETWEEN" ->
                        List.of(condition.path("input"), condition.path("lower"), condition.path("upper"));
                    case "OPERATOR" ->
                        Set.of("COMPARE_IN", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL")
                                        .contains(type)
                                ? children
                                : List.of();
                    default -> List.of();
                };
        return !operands.isEmpty()
                && schema.visibleColumns().stream()
                        .filter(column -> KeyLookup.names(operands.get(0), from, column))
                        .anyMatch(
                                column -> operands.stream().skip(1).allMatch(operand -> fits(operand, column.type())));
    }

    /** A string is cast to the column's type, and whole numbers only ever widen. Any other constant might have the column cast. */
    private static boolean fits(JsonNode operand, DataType column) {
        String written = operand.path("value").path("type").path("id").asText();
        return operand.path("class").asText().equals("CONSTANT")
                && (written.equals("VARCHAR")
                        || (WHOLE_NUMBERS.contains(column)
                                && Set.of("INTEGER", "BIGINT").contains(written)));
    }
}
