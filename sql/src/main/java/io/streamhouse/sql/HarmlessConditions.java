package io.streamhouse.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the queries whose conditions cannot fail on any row. Those may meet hidden rows, and so can be applied by the scan. */
final class HarmlessConditions {
    private static final Set<DataType> WHOLE_NUMBERS = Set.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT);
    private static final Set<String> CONNECTIVES = Set.of("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT");

    private static final Pattern DECIMAL = Pattern.compile("-?\\d{1,38}(\\.\\d{1,38})?");
    private static final Pattern TIME = Pattern.compile("(\\d{4}-(?:0[1-9]|1[0-2]))-(\\d\\d)"
            + "(?:[T ](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?(?:Z|[-+](?:0\\d|1[0-4])(?::[0-5]\\d)?)?)?");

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
                        ? surelyCasts(operand.path("value").path("value").asText(), column)
                        : WHOLE_NUMBERS.contains(column)
                                && Set.of("INTEGER", "BIGINT").contains(written));
    }

    /** DuckDB puts off a constant's cast that fails until a row gets that far, which would tell that there is such a row. */
    private static boolean surelyCasts(String text, DataType type) {
        if (type instanceof DataType.Decimal decimal) {
            return DECIMAL.matcher(text).matches() && fits(new BigDecimal(text), decimal);
        }
        return type instanceof Primitive primitive
                && switch (primitive) {
                    case VARCHAR -> true;
                    case BOOLEAN -> text.equals("true") || text.equals("false");
                    case SMALLINT -> text.matches("-?\\d{1,4}");
                    case INTEGER -> text.matches("-?\\d{1,9}");
                    case BIGINT -> text.matches("-?\\d{1,18}");
                    case REAL, DOUBLE -> DECIMAL.matcher(text).matches();
                    case UUID -> KeyLookup.UUID_TEXT.matcher(text).matches();
                    case DATE, TIMESTAMP, TIMESTAMPTZ -> isTime(text);
                    case TIME, BLOB -> false;
                };
    }

    private static boolean fits(BigDecimal number, DataType.Decimal type) {
        return number.scale() <= type.scale() && number.precision() - number.scale() <= type.precision() - type.scale();
    }

    private static boolean isTime(String text) {
        Matcher time = TIME.matcher(text);
        return time.matches() && YearMonth.parse(time.group(1)).isValidDay(Integer.parseInt(time.group(2)));
    }
}
