package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.sql.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Plans one SELECT over its FROM clause, and finds each name where DuckDB does. */
final class Selection {
    private final Expressions expressions;
    private final FunctionTraits functions;
    private final JsonNode select;
    private final Joins.Part from;
    private final Scope scope;
    private final List<JsonNode> items = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final Map<String, JsonNode> aliases = new HashMap<>();

    Selection(Expressions expressions, FunctionTraits functions, JsonNode select, Joins.Part from) {
        this.expressions = expressions;
        this.functions = functions;
        this.select = select;
        this.from = from;
        scope = from.scope();
        select.path("select_list").forEach(this::addItem);
    }

    /** Empty for a column that has none. */
    List<String> names() {
        return names;
    }

    private void addItem(JsonNode item) {
        String alias = SqlText.fold(item.path("alias").asText());
        if (Trees.is(item, "STAR")) {
            addAll(item);
            return;
        }
        JsonNode resolved = Expressions.bounded(scope.resolve(item, aliases));
        List<String> parts = Trees.names(item.path("column_names"));
        items.add(resolved);
        names.add(!alias.isEmpty() || parts.isEmpty() ? alias : parts.get(parts.size() - 1));
        NotIncremental.unless(
                alias.isEmpty() || aliases.put(alias, resolved) == null, "several columns are named " + alias);
    }

    private void addAll(JsonNode star) {
        String table = SqlText.fold(star.path("relation_name").asText());
        List<String> excluded = Trees.names(star.path("exclude_list"));
        for (Scope.Entry entry : scope.entries()) {
            if ((table.isEmpty() ? !entry.merged() : entry.table().equals(table))
                    && !excluded.contains(entry.column())) {
                items.add(Trees.column(entry.place()));
                names.add(entry.column());
            }
        }
    }

    Plan plan() {
        Plan rows = new Joins(expressions)
                .plan(
                        from,
                        select.hasNonNull("where_clause")
                                ? Trees.conjuncts(scope.resolve(select.path("where_clause"), aliases))
                                : List.of());
        List<JsonNode> keys = keys();
        boolean grouped = !keys.isEmpty()
                || !select.path("group_sets").isEmpty()
                || select.hasNonNull("having")
                || items.stream().anyMatch(functions::hasAggregate)
                || functions.hasAggregate(select.path("modifiers"));
        if (!grouped) {
            return expressions.compute(rows, null, expressions.texts(items));
        }
        Grouping grouping = new Grouping(expressions, functions, keys);
        List<JsonNode> results = items.stream().map(grouping::lift).toList();
        String having = select.hasNonNull("having") ? expressions.text(having(grouping, keys)) : null;
        return expressions.compute(grouping.plan(rows), having, expressions.texts(results));
    }

    private List<JsonNode> keys() {
        if (select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")) {
            return items.stream()
                    .filter(item ->
                            !functions.hasAggregate(item) && Trees.places(item).getCount() > 0)
                    .toList();
        }
        return Trees.list(select.path("group_expressions")).stream()
                .map(key -> {
                    if (!Trees.is(key, "CONSTANT")) {
                        return scope.resolve(key, aliases);
                    }
                    int number = key.path("value").path("value").asInt();
                    boolean ordinal =
                            key.path("value").path("type").path("id").asText().equals("INTEGER");
                    NotIncremental.unless(ordinal && number >= 1 && number <= items.size(), "it groups by a constant");
                    return items.get(number - 1);
                })
                .toList();
    }

    /** Outside aggregate functions, a name is a group's column before it is an alias, and an alias before it is any other column. */
    private JsonNode having(Grouping grouping, List<JsonNode> keys) {
        JsonNode written = select.path("having");
        try {
            return grouping.lift(scope.resolve(written, aliases));
        } catch (NotIncremental ungrouped) {
            JsonNode aliased = Trees.rewrite(written, node -> {
                List<String> parts = Trees.names(node.path("column_names"));
                return functions.isAggregate(node)
                        ? node
                        : parts.size() == 1
                                        && scope.find(parts)
                                                .filter(keys::contains)
                                                .isEmpty()
                                ? aliases.get(parts.get(0))
                                : null;
            });
            return grouping.lift(scope.resolve(aliased, aliases));
        }
    }
}
