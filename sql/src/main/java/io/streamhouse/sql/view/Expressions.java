package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.TypeNames;
import io.streamhouse.sql.view.Plan.Slot;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes between trees, text and types. DuckDB does all three, so an expression means here what it means in a query. */
final class Expressions {
    private static final String SELECT = "SELECT ";
    /** An alias that is used twice doubles its expression, and so on. */
    private static final int LARGEST_EXPRESSION = 20_000;
    /** A table has no such types, but one that holds each of their values. */
    private static final Set<String> HELD_EXACTLY =
            Set.of("HUGEINT", "TINYINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "JSON");

    private final Calculator calculator;
    private final JsonNode template;

    Expressions(Calculator calculator) {
        this.calculator = calculator;
        template = parse("SELECT 1");
    }

    private JsonNode parse(String query) {
        JsonNode parsed = Json.read(calculator.text("SELECT json_serialize_sql(?::VARCHAR)", query), JsonNode.class);
        NotIncremental.unless(parsed.path("statements").size() == 1, "a part of it cannot be taken alone");
        return Trees.without(parsed, "query_location");
    }

    JsonNode query(String text) {
        return nodeOf(parse(text));
    }

    private static JsonNode nodeOf(JsonNode parsed) {
        return parsed.path("statements").path(0).path("node");
    }

    private JsonNode expression(String text) {
        return query(SELECT + text).path("select_list").path(0);
    }

    static JsonNode bounded(JsonNode expression) {
        NotIncremental.unless(
                Trees.expressions(expression).count() <= LARGEST_EXPRESSION, "an expression is too large");
        return expression;
    }

    /** Text that is parsed as this very tree, so it calls nothing that the query was not checked for. */
    String text(JsonNode resolved) {
        if (Trees.place(resolved) >= 0) {
            return "c" + Trees.place(resolved);
        }
        JsonNode tree = Trees.rewrite(Trees.withoutPlaces(Trees.named(resolved, "")), this::spelledOut);
        JsonNode statement = template.deepCopy();
        ((ArrayNode) nodeOf(statement).path("select_list")).removeAll().add(tree);
        String text = calculator
                .text("SELECT json_deserialize_sql(?::JSON)", statement.toString())
                .substring(SELECT.length());
        NotIncremental.unless(
                essence(expression(text)).equals(essence(tree)),
                "one of its expressions cannot be evaluated on its own");
        return "(" + text + ")";
    }

    /** DuckDB would print 1e0 as 1.0, which is a decimal. */
    private @Nullable JsonNode spelledOut(JsonNode node) {
        JsonNode value = node.path("value");
        return Trees.is(node, "CONSTANT")
                        && value.path("type").path("id").asText().equals("DOUBLE")
                ? expression("CAST(" + SqlText.string(value.path("value").asText()) + " AS DOUBLE)")
                : null;
    }

    /** Without what only says how it was spelt. */
    private static JsonNode essence(JsonNode tree) {
        return Trees.without(Trees.without(Trees.without(tree, "schema"), "is_operator"), "cast_type");
    }

    List<String> texts(List<JsonNode> resolved) {
        return resolved.stream().map(this::text).toList();
    }

    List<String> types(List<Slot> input, List<String> expressions, String clauses) {
        String columns = IntStream.range(0, input.size())
                .mapToObj(at -> ", CAST(NULL AS " + input.get(at).type() + ") AS c" + at)
                .collect(Collectors.joining());
        List<String> types = calculator.types(
                Stream.concat(expressions.stream(), Stream.of("0")).collect(Collectors.joining(", ", SELECT, ""))
                        + " FROM (SELECT 0" + columns + ") " + clauses);
        return types.subList(0, expressions.size());
    }

    String commonType(List<String> types) {
        return calculator
                .types(types.stream()
                        .map(type -> "SELECT CAST(NULL AS " + type + ")")
                        .collect(Collectors.joining(" UNION ALL ")))
                .get(0);
    }

    static Slot slot(String type) {
        return TypeNames.ofResult(type)
                .filter(stored -> stored.sql().equals(type) || HELD_EXACTLY.contains(type.replace("[]", "")))
                .map(stored -> new Slot(type, stored, false))
                .orElseThrow(() -> new NotIncremental("it passes on values of the type " + type));
    }

    static List<String> columns(Plan input) {
        return IntStream.range(0, input.slots().size()).mapToObj(at -> "c" + at).toList();
    }

    Plan filter(Plan input, List<JsonNode> conditions) {
        return conditions.isEmpty() ? input : compute(input, String.join(" AND ", texts(conditions)), columns(input));
    }

    Plan compute(Plan input, @Nullable String filter, List<String> expressions) {
        List<String> plain = columns(input);
        if (filter == null && expressions.equals(plain)) {
            return input;
        }
        // DuckDB refuses in WHERE whatever looks at other rows or makes several, also inside one of its macros.
        String probe = Stream.concat(
                        expressions.stream().filter(each -> !plain.contains(each)), Stream.ofNullable(filter))
                .map(each -> " AND (" + each + ") IS NULL")
                .collect(Collectors.joining("", "WHERE true", ""));
        List<String> types = types(input.slots(), expressions, probe);
        List<Slot> slots = IntStream.range(0, types.size())
                .mapToObj(at -> plain.contains(expressions.get(at))
                        ? input.slots().get(plain.indexOf(expressions.get(at)))
                        : slot(types.get(at)))
                .toList();
        // A filter that only passes rows on needs no step of its own.
        return filter == null
                        && input instanceof Plan.Compute below
                        && below.expressions().equals(columns(below.input()))
                ? new Plan.Compute(below.input(), below.filter(), expressions, slots)
                : new Plan.Compute(input, filter, expressions, slots);
    }

    static void requireComparable(List<Slot> slots) {
        NotIncremental.unless(
                slots.stream().noneMatch(slot -> slot.stored() instanceof DataType.ListOf), "it compares lists");
    }
}
