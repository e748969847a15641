package io.streamhouse.sql.kql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What one translation has made so far, and the bounds on it. A function or a let is expanded at each use. */
final class Translator {
    private static final int LONGEST_SQL = 2 << 20;
    private static final long MOST_WORK = 64L << 20;
    private static final int WORK_OF_A_STEP = 128;
    private static final int DEEPEST = 200;

    private final Kql.Tables tables;
    private final Map<TableReference, List<Result.Field>> described = new HashMap<>();
    private final List<String> shared = new ArrayList<>();
    private int ids;
    private long work;
    private int depth;

    Translator(Kql.Tables tables) {
        this.tables = tables;
    }

    static void requireShort(long characters) {
        if (characters > LONGEST_SQL) {
            throw Problem.tooLarge("the query expands to more than " + LONGEST_SQL + " characters of SQL");
        }
    }

    /** Counts a step that made so much text. */
    void spend(long characters) {
        work += WORK_OF_A_STEP + characters;
        if (work > MOST_WORK) {
            throw Problem.tooLarge("the query takes too many steps to expand");
        }
    }

    <T> T nested(Supplier<T> step) {
        spend(0);
        if (++depth > DEEPEST) {
            throw Problem.tooLarge("expressions and functions nest more than " + DEEPEST + " deep");
        }
        T result = step.get();
        depth--;
        return result;
    }

    String id() {
        spend(0);
        return "k$" + ++ids;
    }

    Column define(String name, Type type, String sql) {
        return new Column(name, type, id(), Column.EXACT, sql);
    }

    /** A column that only repeats another shares its id. */
    Column define(String name, Value value) {
        Column same = value.column();
        return same == null ? define(name, value.type(), value.sql()) : same.named(name);
    }

    /** A column to sort or group by, in which NULL and empty text are one value. */
    Column key(String name, Value value) {
        Column same = value.column();
        boolean asStored =
                same != null && (same.type() != Type.STRING || same.reading().equals(Column.EXACT));
        return asStored ? define(name, value) : define(name, value.type(), value.sql());
    }

    Rows table(TableReference table) {
        if ((table.schema() + table.table()).indexOf(0) >= 0
                || Script.mayHoldSecret(table.schema() + "." + table.table())) {
            throw new Problem(ErrorCode.TABLE_NOT_FOUND, "no table has such a name", "SHOW TABLES lists the tables.");
        }
        Rows rows = Rows.of(
                SqlText.name(table.schema(), table.table()),
                described.computeIfAbsent(table, this::describe).stream()
                        .map(Column::of)
                        .toList(),
                Rows.Order.NONE);
        // Such a name could be one of ours.
        return rows.columns().stream().anyMatch(column -> column.name().contains("$")) ? renumbered(rows) : rows;
    }

    private List<Result.Field> describe(TableReference table) {
        try {
            return tables.columns(table);
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.TABLE_NOT_FOUND && e.code() != ErrorCode.SCHEMA_NOT_FOUND) {
                throw e;
            }
            throw new Problem(e.code(), String.valueOf(e.getMessage()), e.hint());
        }
    }

    /** With ids that no other rows have. */
    Rows renumbered(Rows rows) {
        Rows open = rows.settled();
        List<Rows.Key> keys = open.order().keys().stream()
                .map(key -> new Rows.Key(key.column().copied(id()), key.direction()))
                .toList();
        List<Column> columns =
                open.columns().stream().map(column -> column.copied(id())).toList();
        return open.with(columns)
                .ordered(new Rows.Order(keys, open.order().serialized()))
                .settled();
    }

    /** Gives each row a number in its order, so that all later steps break ties alike. */
    Rows numbered(Rows rows) {
        Rows open = rows.settled();
        if (open.order().isByNumber()) {
            return open;
        }
        String window = open.order().serialized() ? open.order().sql() : "";
        return open.ordered(Rows.Order.byNumber(define("", Type.LONG, "row_number() OVER (" + window + ")")))
                .settled();
    }

    /** Computed once, however often they are used. */
    Rows materialized(Rows rows) {
        String name = "kql" + id();
        shared.add(name + " AS MATERIALIZED " + rows.subquery());
        requireShort(shared.stream().mapToLong(String::length).sum());
        return Rows.of(
                name,
                rows.columns().stream().map(Column::settled).toList(),
                rows.order().settled());
    }

    /** The first value of the first row. */
    Value scalar(Rows rows) {
        Rows one = materialized(rows.limited("1"));
        Column first = one.columns().get(0).nullable();
        String sql = first.reading().replace("$1", "(SELECT " + first.id() + " FROM " + one.from() + ")");
        return Value.literal(first.type(), sql, null);
    }

    String query(Rows result) {
        String sql = (shared.isEmpty() ? "" : "WITH " + String.join(", ", shared) + " ") + result.result();
        requireShort(sql.length());
        return sql;
    }
}
