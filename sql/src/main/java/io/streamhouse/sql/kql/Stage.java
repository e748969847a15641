package io.streamhouse.sql.kql;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows under one operator's expressions. A step is put below the operator for what SQL cannot compute in the same SELECT. */
final class Stage {
    private final Translator translator;
    private final Rows input;
    private final @Nullable Aggregates aggregates;
    private final Map<String, Column> added = new HashMap<>();
    private final Set<String> pending = new HashSet<>();
    private Rows rows;

    Stage(Translator translator, Rows input) {
        this(translator, input, null);
    }

    /** With aggregates, the rows are the groups' keys. */
    Stage(Translator translator, Rows input, @Nullable Aggregates aggregates) {
        this.translator = translator;
        this.input = input.settled();
        this.aggregates = aggregates;
        this.rows = this.input;
    }

    /** One row without columns. */
    static Stage none(Translator translator) {
        return new Stage(translator, Rows.of("(SELECT 1)", List.of(), Rows.Order.NONE));
    }

    Rows input() {
        return input;
    }

    @Nullable
    Aggregates aggregates() {
        return aggregates;
    }

    /** A column of the input, or else one that the operator has added. */
    @Nullable
    Value find(String name) {
        Column column = input.find(name);
        if (column == null && added.containsKey(name)) {
            column = added.get(name);
            if (pending.contains(column.id())) {
                settled();
            }
        }
        return column == null ? null : column.settled().value();
    }

    Column add(String name, Value value) {
        Column column = translator.define(name, value);
        if (column.definition() != null) {
            rows = rows.plus(column);
            pending.add(column.id());
        }
        added.put(name, column);
        return column;
    }

    /** Computes it once for each row, in a step of its own. It may be a window function. */
    Value hoist(Type type, String sql) {
        Column column = translator.define("", type, sql);
        rows = settled().plus(column).settled();
        translator.spend(rows.from().length());
        return column.settled().value();
    }

    /** The id of a column that numbers the rows in their order. */
    String number() {
        if (!input.order().serialized()) {
            throw Problem.invalid(
                    "a row function needs rows that have an order", "Put sort, top or serialize before it.");
        }
        if (!settled().order().isByNumber()) {
            // An aggregate may already have named the keys.
            rows.order().keys().forEach(key -> rows = rows.plus(key.column().named("")));
            rows = translator.numbered(rows);
        }
        return rows.order().keys().get(0).column().id();
    }

    Rows settled() {
        pending.clear();
        rows = rows.settled();
        translator.spend(rows.from().length());
        return rows;
    }

    /** The rows with just these columns, which are the input's or were added. */
    Rows result(List<Column> columns) {
        return rows.with(columns.stream()
                .map(each -> pending.contains(each.id()) ? each : each.settled())
                .toList());
    }
}
