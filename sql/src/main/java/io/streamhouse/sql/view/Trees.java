package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.sql.SqlText;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works on the trees of DuckDB's parser. No tree is ever changed in place. */
final class Trees {
    private static final String PLACE = "place";

    private Trees() {}

    static boolean is(JsonNode node, String kind) {
        return node.path("class").asText().equals(kind);
    }

    static String function(JsonNode node) {
        return is(node, "FUNCTION") ? SqlText.fold(node.path("function_name").asText()) : "";
    }

    static List<JsonNode> list(JsonNode array) {
        return array.valueStream().toList();
    }

    static List<String> names(JsonNode array) {
        return array.valueStream().map(name -> SqlText.fold(name.asText())).toList();
    }

    /** The column at a place of the input. */
    static JsonNode column(int place) {
        ObjectNode node = Json.MAPPER.createObjectNode();
        node.put("class", "COLUMN_REF")
                .put("type", "COLUMN_REF")
                .put("alias", "")
                .put(PLACE, place);
        node.putArray("column_names").add("c" + place);
        return node;
    }

    /** Of a node that {@link #column} made, and otherwise -1. */
    static int place(JsonNode node) {
        return node.path(PLACE).asInt(-1);
    }

    static IntSummaryStatistics places(JsonNode expression) {
        return expression.findValues(PLACE).stream().mapToInt(JsonNode::asInt).summaryStatistics();
    }

    static JsonNode shifted(JsonNode expression, int by) {
        return rewrite(expression, node -> place(node) < 0 ? null : column(place(node) + by));
    }

    static JsonNode withoutPlaces(JsonNode expression) {
        return without(expression, PLACE);
    }

    static JsonNode without(JsonNode tree, String field) {
        JsonNode copy = tree.deepCopy();
        for (List<JsonNode> found = copy.findParents(field); !found.isEmpty(); found = copy.findParents(field)) {
            found.forEach(node -> ((ObjectNode) node).remove(field));
        }
        return copy;
    }

    static JsonNode named(JsonNode expression, String alias) {
        return expression.<ObjectNode>deepCopy().put("alias", alias);
    }

    /** Replaces each outermost expression for which the rule gives another. A named argument keeps its name. */
    static JsonNode rewrite(JsonNode tree, Function<JsonNode, @Nullable JsonNode> rule) {
        JsonNode replacement = tree.has("class") ? rule.apply(tree) : null;
        if (replacement != null) {
            return named(replacement, tree.path("alias").asText());
        }
        if (tree.isArray()) {
            ArrayNode copy = Json.MAPPER.createArrayNode();
            tree.forEach(element -> copy.add(rewrite(element, rule)));
            return copy;
        }
        if (tree.isObject()) {
            ObjectNode copy = Json.MAPPER.createObjectNode();
            tree.properties().forEach(field -> copy.set(field.getKey(), rewrite(field.getValue(), rule)));
            return copy;
        }
        return tree;
    }

    /** Every expression in the tree, at any depth. */
    static Stream<JsonNode> expressions(JsonNode tree) {
        List<JsonNode> found = new ArrayList<>();
        collect(tree, found);
        return found.stream();
    }

    private static void collect(JsonNode tree, List<JsonNode> found) {
        if (tree.has("class")) {
            found.add(tree);
        }
        tree.forEach(part -> collect(part, found));
    }

    /** The conditions that AND joins. */
    static List<JsonNode> conjuncts(JsonNode condition) {
        return condition.path("type").asText().equals("CONJUNCTION_AND")
                ? condition
                        .path("children")
                        .valueStream()
                        .flatMap(part -> conjuncts(part).stream())
                        .toList()
                : List.of(condition);
    }
}
