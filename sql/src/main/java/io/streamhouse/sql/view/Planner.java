package io.streamhouse.sql.view;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.SqlText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans the nodes of one query. */
final class Planner {
    private static final int MOST_SCANS = 16;

    /** A plan, with the names of its columns. */
    record Named(Plan plan, List<String> names) {}

    /** A WITH query, and those that it can see. */
    record Common(JsonNode definition, Map<String, Common> scope) {}

    private final Expressions expressions;
    private final FunctionTraits functions;
    private final Function<TableReference, Table> tables;
    private final Set<String> mentioned = new HashSet<>();
    private final boolean takesAll;
    private int scans;

    Planner(Expressions expressions, FunctionTraits functions, Function<TableReference, Table> tables, JsonNode root) {
        this.expressions = expressions;
        this.functions = functions;
        this.tables = tables;
        Stream.of("column_names", "using_columns")
                .flatMap(field -> root.findValues(field).stream())
                .forEach(names -> mentioned.addAll(Trees.names(names)));
        takesAll = Trees.expressions(root).anyMatch(node -> Trees.is(node, "STAR"));
    }

    Named query(JsonNode node, Map<String, Common> outer) {
        Obstacles.checkQuery(node);
        Map<String, Common> commons = new HashMap<>(outer);
        for (JsonNode entry : node.path("cte_map").path("map")) {
            commons.put(SqlText.fold(entry.path("key").asText()), new Common(entry.path("value"), Map.copyOf(commons)));
        }
        Named rows;
        boolean distinct = node.path("modifiers")
                .valueStream()
                .anyMatch(modifier -> modifier.path("type").asText().equals("DISTINCT_MODIFIER"));
        if (node.has("setop_type")) {
            rows = union(node, commons);
            distinct |= !node.path("setop_all").asBoolean();
        } else {
            Selection selection =
                    new Selection(expressions, functions, node, from(node.path("from_table"), 0, commons));
            rows = new Named(selection.plan(), selection.names());
        }
        return distinct ? new Named(Grouping.distinct(rows.plan()), rows.names()) : rows;
    }

    private Named union(JsonNode node, Map<String, Common> commons) {
        List<JsonNode> parts = node.path("children").isEmpty()
                ? List.of(node.path("left"), node.path("right"))
                : Trees.list(node.path("children"));
        List<Named> inputs = parts.stream().map(part -> query(part, commons)).toList();
        List<String> names = inputs.get(0).names();
        List<String> types = IntStream.range(0, names.size())
                .mapToObj(at -> expressions.commonType(inputs.stream()
                        .map(input -> input.plan().slots().get(at).type())
                        .toList()))
                .toList();
        return new Named(
                new Plan.Union(
                        inputs.stream().map(input -> cast(input.plan(), types)).toList()),
                names);
    }

    private Plan cast(Plan input, List<String> types) {
        return expressions.compute(
                input,
                null,
                IntStream.range(0, types.size())
                        .mapToObj(at -> input.slots().get(at).type().equals(types.get(at))
                                ? "c" + at
                                : "CAST(c" + at + " AS " + types.get(at) + ")")
                        .toList());
    }

    private Joins.Part from(JsonNode node, int first, Map<String, Common> commons) {
        String alias = node.path("alias").asText();
        String type = node.path("type").asText();
        if (type.equals("JOIN")) {
            Joins.Part left = from(node.path("left"), first, commons);
            return Joins.pair(node, left, from(node.path("right"), left.end(), commons));
        }
        if (type.equals("SUBQUERY")) {
            return leaf(query(node.path("subquery").path("node"), commons), node, "", alias, first);
        }
        NotIncremental.unless(
                type.equals("BASE_TABLE"),
                type.equals("PIVOT") ? "it has a pivot" : "it has rows that come from no table");
        String schema = node.path("schema_name").asText();
        String name = node.path("table_name").asText();
        String shown = alias.isEmpty() ? name : alias;
        Common common = schema.isEmpty() ? commons.get(SqlText.fold(name)) : null;
        if (common != null) {
            Named rows = query(common.definition().path("query").path("node"), common.scope());
            return leaf(renamed(rows, common.definition().path("aliases")), node, "", shown, first);
        }
        Table table = tables.apply(new TableReference(schema.isEmpty() ? null : schema, name));
        Named rows = scan(table, takesAll || !node.path("column_name_alias").isEmpty());
        return leaf(rows, node, alias.isEmpty() ? table.name().schema() : "", shown, first);
    }

    private static Joins.Part leaf(Named rows, JsonNode node, String schema, String table, int first) {
        List<String> names = renamed(rows, node.path("column_name_alias")).names();
        return new Joins.Leaf(first, Scope.of(schema, table, names, first), rows.plan());
    }

    private static Named renamed(Named rows, JsonNode aliases) {
        return new Named(
                rows.plan(),
                IntStream.range(0, rows.names().size())
                        .mapToObj(at -> aliases.path(at).asText(rows.names().get(at)))
                        .toList());
    }

    /** Of the columns that the query may name, so that the others can change freely. */
    private Named scan(Table table, boolean whole) {
        NotIncremental.unless(++scans <= MOST_SCANS, "it reads more than " + MOST_SCANS + " tables");
        TableSchema schema = requireNonNull(table.generation()).schema();
        List<Column> columns = schema.visibleColumns().stream()
                .filter(column -> whole || mentioned.contains(SqlText.fold(column.name())))
                .toList();
        List<Plan.Slot> slots = columns.stream()
                .map(column -> new Plan.Slot(
                        column.type().sql(), column.type(), schema.keyColumns().contains(column)))
                .toList();
        return new Named(
                new Plan.Scan(table.name(), table.id(), columns, slots),
                columns.stream().map(Column::name).toList());
    }
}
