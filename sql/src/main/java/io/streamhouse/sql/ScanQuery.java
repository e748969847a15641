package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.StoredValue;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.syntax.Statement;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An engine's scan as a query. A condition that SQL cannot say exactly is left to the engine. */
final class ScanQuery {
    private static final int MOST_VALUES = 1_000;
    private static final int MOST_RANGES = 100;

    private ScanQuery() {}

    static Statement.Query everything(Reading reading) {
        return new Statement.Query("SELECT * FROM " + table(reading), 1, 1);
    }

    /** Takes all the table's columns. */
    static Statement.Query of(ScanRequest request, List<Column> columns) {
        String selection = request.columns().isEmpty()
                ? "1"
                : request.columns().stream().map(SqlText::name).collect(Collectors.joining(", "));
        String where = where(request.conditions(), name -> find(name, columns, request.reading()));
        String limit = request.limit() != null && request.conditions().isEmpty() ? " LIMIT " + request.limit() : "";
        return new Statement.Query("SELECT " + selection + " FROM " + table(request.reading()) + where + limit, 1, 1);
    }

    /** Reads {@link Relation.Replaced}, for the keys that the scan can match. The engine drops the rows of other keys anyway. */
    static Statement.Query replaced(ScanRequest request, TableSchema schema) {
        Map<String, Column> key = new HashMap<>();
        for (int place : schema.key()) {
            Column column = schema.columns().get(place);
            key.put(column.name(), column.withName(StoredRows.column(place)));
        }
        List<Condition> onKey = request.conditions().stream()
                .filter(condition -> key.containsKey(condition.column()))
                .toList();
        return new Statement.Query(
                "SELECT file, number FROM " + table(request.reading())
                        + where(onKey, name -> requireNonNull(key.get(name))),
                1,
                1);
    }

    private static String where(List<Condition> conditions, Function<String, Column> columns) {
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        for (Condition condition : conditions) {
            Column column = columns.apply(condition.column());
            String text = condition(condition, SqlText.name(column.name()), column.type());
            if (text != null) {
                where.add(text);
            }
        }
        return where.toString();
    }

    static Column find(String name, List<Column> columns, Reading reading) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        reading.schema() + "." + reading.table() + " has no column " + Failures.shown(name),
                        "If its columns have changed since the query was planned, run the query again."));
    }

    private static String table(Reading reading) {
        Long micros = reading.asOfMicros();
        return SqlText.name(reading.schema(), reading.table())
                + (micros == null ? "" : " FOR SYSTEM_TIME AS OF make_timestamp(" + micros + ")");
    }

    private static @Nullable String condition(Condition condition, String column, DataType type) {
        List<String> values = new ArrayList<>();
        List<String> choices = new ArrayList<>();
        for (Condition.Range range : condition.ranges()) {
            String low = literal(type, range.low());
            String high = literal(type, range.high());
            if (low != null && low.equals(high) && range.lowIncluded() && range.highIncluded()) {
                values.add(low);
            } else if (type == Primitive.UUID) {
                return null; // Engines order these in different ways.
            } else {
                // Without a bound that cannot be written, the range only grows.
                choices.add(column + " IS NOT NULL"
                        + (low == null ? "" : " AND " + column + (range.lowIncluded() ? " >= " : " > ") + low)
                        + (high == null ? "" : " AND " + column + (range.highIncluded() ? " <= " : " < ") + high));
            }
        }
        if (values.size() > MOST_VALUES || choices.size() > MOST_RANGES) {
            return null;
        }
        if (!values.isEmpty()) {
            choices.add(
                    column + (values.size() == 1 ? " = " + values.get(0) : " IN (" + String.join(", ", values) + ")"));
        }
        if (condition.nullAllowed()) {
            choices.add(column + " IS NULL");
        }
        return choices.isEmpty() ? "false" : "(" + String.join(" OR ", choices) + ")";
    }

    /** Null for a value that has no exact literal, or that engines compare in different ways. */
    private static @Nullable String literal(DataType type, @Nullable String stored) {
        if (stored == null || type instanceof DataType.ListOf) {
            return null;
        }
        Object value = StoredValue.read(type, stored);
        if (!(type instanceof Primitive primitive)) {
            return SqlText.string(((BigDecimal) value).toPlainString());
        }
        String text = String.valueOf(ValueText.present(type, value));
        return switch (primitive) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT -> text;
            case VARCHAR, UUID, TIME -> text.indexOf(0) < 0 ? SqlText.string(text) : null;
            case DATE, TIMESTAMP, TIMESTAMPTZ ->
                Character.isDigit(text.charAt(0)) && !text.startsWith("0000") ? SqlText.string(text) : null;
            case REAL, DOUBLE, BLOB -> null;
        };
    }
}
