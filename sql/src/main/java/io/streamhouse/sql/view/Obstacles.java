package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses the parts of a query that no plan has a step for. */
final class Obstacles {
    /** What these give depends on how their arguments are named. */
    private static final Set<String> NAMING = Set.of("struct_pack", "struct_insert", "struct_update", "alias");

    private Obstacles() {}

    static void checkExpression(JsonNode node, FunctionTraits functions) {
        String function = Trees.function(node);
        switch (node.path("class").asText()) {
            case "WINDOW" -> throw new NotIncremental("it has a window function");
            case "SUBQUERY" -> throw new NotIncremental("it has a subquery in an expression");
            case "COLLATE" -> throw new NotIncremental("it has a collation");
            case "POSITIONAL_REFERENCE" -> throw new NotIncremental("it names a column by its number");
            // The arrow also takes a member of JSON.
            case "LAMBDA" -> NotIncremental.unless(Trees.is(node.path("expr"), "CONSTANT"), "it has a lambda");
            case "STAR" ->
                NotIncremental.unless(
                        !node.path("columns").asBoolean()
                                && Stream.of("replace_list", "rename_list", "qualified_exclude_list")
                                        .allMatch(list -> node.path(list).isEmpty()),
                        "it has COLUMNS, or a * that replaces or renames");
            case "FUNCTION" -> {
                NotIncremental.unless(!function.equals("unnest"), "it has unnest()");
                NotIncremental.unless(!NAMING.contains(function), "it makes a struct");
                NotIncremental.unless(
                        List.of("", "main").contains(node.path("schema").asText()),
                        "it calls " + function + "() after a dot");
                if (functions.isAggregate(node)) {
                    Grouping.requireKnown(function);
                }
            }
            default -> {}
        }
    }

    static void checkQuery(JsonNode node) {
        NotIncremental.unless(!node.has("cte_name"), "it is recursive");
        NotIncremental.unless(!node.hasNonNull("qualify"), "it has QUALIFY");
        NotIncremental.unless(node.path("group_sets").size() < 2, "it has ROLLUP, CUBE or GROUPING SETS");
        String operation = node.path("setop_type").asText("UNION");
        NotIncremental.unless(operation.equals("UNION"), "it has " + operation.replace('_', ' '));
        for (JsonNode modifier : node.path("modifiers")) {
            NotIncremental.unless(!modifier.path("type").asText().startsWith("LIMIT"), "it has LIMIT or OFFSET");
            NotIncremental.unless(modifier.path("distinct_on_targets").isEmpty(), "it has DISTINCT ON");
        }
    }
}
