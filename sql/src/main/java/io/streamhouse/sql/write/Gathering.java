package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.Write;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the rows that a statement brings or changes. */
public final class Gathering {
    private final NativeTable table;
    private final Queries queries;
    private final Changes changes;

    public Gathering(NativeTable table, Queries queries, Changes changes) {
        this.table = table;
        this.queries = queries;
        this.changes = changes;
    }

    public void insert(Write.Insert insert) {
        String query = insert.query();
        boolean onlyDefaults = query == null && insert.values().get(0).isEmpty();
        List<Integer> columns = onlyDefaults ? List.of() : table.indexes(insert.columns());
        if (query == null) {
            changes.insert(columns, new ValuesRows(table, columns, insert.values(), queries), insert.upsert());
            return;
        }
        try (Result result = queries.open(query)) {
            insert(columns, result, insert.upsert());
        }
    }

    /** The result's columns go to these, by their order. */
    public void insert(List<Integer> columns, Result result, boolean upsert) {
        changes.insert(columns, rows(columns, result), upsert);
    }

    public void delete(Write.Delete delete) {
        List<Integer> key = table.schema().key();
        select(
                delete.rows(),
                key,
                List.of(),
                List.of(),
                (values, place) -> changes.add(Action.DELETE, changes.spread(key, values), place));
    }

    public void update(Write.Update update) {
        List<Integer> key = table.schema().key();
        List<Integer> columns = new ArrayList<>(table.indexes(update.columns()));
        List<String> expressions = new ArrayList<>();
        for (int at = 0; at < columns.size(); at++) {
            expressions.add("("
                    + orDefault(update.values().get(at), table, columns.get(at)).sql() + ")");
        }
        boolean moves = !Collections.disjoint(key, columns);
        if (moves && table.eventTime() >= 0) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "The key of a row cannot change in a table with event_time, where it names a line of versions",
                    "Insert the row under its new key, and delete it under the old.");
        }
        // A row that moves to another key has to bring all its values.
        for (int index = 0; moves && index < table.columns().size(); index++) {
            if (!columns.contains(index)) {
                columns.add(index);
                expressions.add(column(update.rows(), index));
            }
        }
        changes.gives(columns);
        select(update.rows(), key, columns, expressions, (values, place) -> {
            @Nullable Object[] before = changes.spread(key, values);
            @Nullable Object[] after = before.clone();
            for (int at = 0; at < columns.size(); at++) {
                after[columns.get(at)] = values[key.size() + at];
            }
            if (Arrays.deepEquals(before, keyOf(after))) {
                changes.add(Action.UPDATE, after, place);
            } else {
                changes.add(Action.LEAVE, before, place);
                changes.add(Action.INSERT, after, place);
            }
        });
    }

    private @Nullable Object[] keyOf(@Nullable Object[] row) {
        List<Integer> key = table.schema().key();
        return changes.spread(key, key.stream().map(index -> row[index]).toArray());
    }

    /** Gives, for each selected row, its key and then the expressions' values for the columns. */
    private void select(
            Write.Selection rows,
            List<Integer> key,
            List<Integer> columns,
            List<String> expressions,
            ObjLongConsumer<@Nullable Object[]> found) {
        TableName name = table.name();
        String from =
                SqlText.name(name.schema(), name.table() + (table.schema().keyless() ? TableReference.KEYED : ""));
        String query = Stream.concat(key.stream().map(index -> column(rows, index)), expressions.stream())
                        .collect(Collectors.joining(", ", "SELECT ", " FROM " + from))
                + (rows.alias() != null || table.schema().keyless() ? " AS " + alias(rows) : "")
                + (rows.otherTables() == null ? "" : ", " + rows.otherTables())
                + (rows.condition() == null ? "" : " WHERE (" + rows.condition() + ")");
        try (Result result = queries.open(query)) {
            RowSource source =
                    rows(Stream.concat(key.stream(), columns.stream()).toList(), result);
            for (@Nullable Object[] values = source.next(); values != null; values = source.next()) {
                found.accept(values, source.place());
            }
        }
    }

    private String column(Write.Selection rows, int index) {
        return alias(rows) + "."
                + SqlText.name(table.schema().columns().get(index).name());
    }

    private String alias(Write.Selection rows) {
        return SqlText.name(
                Objects.requireNonNullElse(rows.alias(), table.name().table()));
    }

    private RowSource rows(List<Integer> columns, Result result) {
        requireWidth("The query", result.columns().size(), table, columns);
        return new RowSource() {
            private long taken;

            @Override
            public @Nullable Object @Nullable [] next() {
                @Nullable Object[] values = result.next();
                taken++;
                for (int at = 0; values != null && at < values.length; at++) {
                    values[at] = table.cast(columns.get(at), values[at], taken);
                }
                return values;
            }

            @Override
            public long place() {
                return taken;
            }
        };
    }

    static Expression orDefault(Expression given, NativeTable table, int column) {
        return given.kind() == Expression.Kind.DEFAULT
                ? table.rules().get(column).defaultValue()
                : given;
    }

    static void requireWidth(String what, int values, NativeTable table, List<Integer> columns) {
        if (values != columns.size()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    what + " has " + values + (values == 1 ? " value" : " values") + " for " + columns.size()
                            + " of the columns of " + table.name(),
                    "Give a value for each column, or name those that you give: INTO " + table.name()
                            + " (column, ...).");
        }
    }
}
