package io.streamhouse.sql.kql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpressionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PostfixContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tabular expression, as one SELECT that operators add to for as long as they can. So a plain query stays as flat as it would be
 * in SQL, and is found to be a lookup by key where that would be.
 *
 * @param grouping the clauses between WHERE and ORDER BY
 * @param limit the number of rows, or nothing
 */
record Rows(String from, List<String> conditions, List<Column> columns, Order order, String grouping, String limit)
        implements Meaning {
    /** The direction is empty if the column numbers the rows, each with a number of its own. */
    record Key(Column column, String direction) {}

    /**
     * SQL keeps no order between its steps, so the keys are carried along, also once the query has dropped their columns.
     *
     * @param serialized if false, it orders only the elements that came from one array, and only aggregates heed it
     */
    record Order(List<Key> keys, boolean serialized) {
        static final Order NONE = new Order(List.of(), false);

        static Order byNumber(Column number) {
            return new Order(List.of(new Key(number, "")), true);
        }

        boolean isByNumber() {
            return serialized && keys.size() == 1 && keys.get(0).direction().isEmpty();
        }

        Order settled() {
            return new Order(
                    keys.stream()
                            .map(key -> new Key(key.column().settled(), key.direction()))
                            .toList(),
                    serialized);
        }

        String sql() {
            return keys.isEmpty()
                    ? ""
                    : keys.stream()
                            .map(key -> key.column().id() + key.direction())
                            .collect(Collectors.joining(", ", " ORDER BY ", ""));
        }
    }

    private static final int MOST_COLUMNS = 2_000;

    Rows {
        Translator.requireShort(from.length());
        requireFew(columns.size());
    }

    static void requireFew(int columns) {
        if (columns > MOST_COLUMNS) {
            throw Problem.tooLarge("a table has more than " + MOST_COLUMNS + " columns");
        }
    }

    static Rows of(String from, List<Column> columns, Order order) {
        return new Rows(from, List.of(), columns, order, "", "");
    }

    /** The same rows, in a SELECT to which anything can be added. */
    Rows settled() {
        if (grouping.isEmpty() && limit.isEmpty() && carried().allMatch(column -> column.definition() == null)) {
            return this;
        }
        return of(subquery(), columns.stream().map(Column::settled).toList(), order.settled());
    }

    Rows where(String condition) {
        Rows open = settled();
        List<String> all = new ArrayList<>(open.conditions);
        all.add(condition);
        Translator.requireShort(all.stream().mapToLong(String::length).sum());
        return new Rows(open.from, all, open.columns, open.order, "", "");
    }

    /** A definition may use only settled columns. */
    Rows with(List<Column> others) {
        return new Rows(from, conditions, List.copyOf(others), order, grouping, limit);
    }

    Rows plus(Column column) {
        return with(Stream.concat(columns.stream(), Stream.of(column)).toList());
    }

    /** Of rows without a limit. */
    Rows ordered(Order other) {
        return new Rows(from, conditions, columns, other, grouping, limit);
    }

    /** Of settled rows. */
    Rows grouped(String clauses, List<Column> results, Order other) {
        return new Rows(from, conditions, List.copyOf(results), other, clauses, "");
    }

    Rows limited(String count) {
        Rows open = limit.isEmpty() ? this : settled();
        return new Rows(open.from, open.conditions, open.columns, open.order, open.grouping, count);
    }

    @Nullable
    Column find(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    /** The column whose name is all of the expression, if there is one. */
    @Nullable
    Column find(ExpressionContext expression) {
        PostfixContext operand = Syntax.operand(expression);
        return operand == null || operand.name() == null || !operand.access().isEmpty()
                ? null
                : find(Syntax.name(operand.name()));
    }

    Column column(String name) {
        Column found = find(name);
        if (found == null) {
            String similar = columns.stream()
                    .filter(column -> column.name().equalsIgnoreCase(name))
                    .map(column -> "Did you mean " + Problem.shown(column.name()) + "? Letter case counts. ")
                    .findFirst()
                    .orElse("");
            throw new Problem(
                    ErrorCode.COLUMN_NOT_FOUND,
                    "there is no column " + Problem.shown(name),
                    similar + "The operator getschema lists the columns at any step.");
        }
        return found;
    }

    String subquery() {

        return "(" + select(carried().map(Column::selected).distinct(), !limit.isEmpty()) + ")";
    }

    /** The whole query. */
    String result() {
        // GROUP BY and ORDER BY name ids, so those must be in the list as they are.
        boolean named = !grouping.isEmpty()
                || order.keys().stream().anyMatch(key -> key.column().definition() != null);
        Set<String> ids = columns.stream().map(Column::id).collect(Collectors.toSet());
        if (named
                && ids.size() == columns.size()
                && carried().allMatch(column -> ids.contains(column.id()) && column.isOutputAsStored())) {
            return select(columns.stream().map(Column::selected), true);
        }
        Rows last = named ? settled() : this;
        return last.select(last.columns.stream().map(Column::output), true);
    }

    private Stream<Column> carried() {
        return Stream.concat(columns.stream(), order.keys().stream().map(Key::column));
    }

    private String select(Stream<String> items, boolean inOrder) {
        List<String> list = items.toList();
        Translator.requireShort(list.stream().mapToLong(String::length).sum());
        return "SELECT " + (list.isEmpty() ? "1" : String.join(", ", list)) + " FROM " + from
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions)) + grouping
                + (inOrder && order.serialized() ? order.sql() : "") + (limit.isEmpty() ? "" : " LIMIT " + limit);
    }
}
