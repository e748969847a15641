package io.streamhouse.sql;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** How rows are kept in DuckDB tables of our own, whose columns are named by position. */
final class StoredRows {
    private static final Set<DataType> TEMPORAL =
            Set.of(Primitive.DATE, Primitive.TIME, Primitive.TIMESTAMP, Primitive.TIMESTAMPTZ);

    private StoredRows() {}

    static String column(int index) {
        return "c" + index;
    }

    static String definitions(List<Column> columns) {
        StringJoiner definitions = new StringJoiner(", ");
        for (int index = 0; index < columns.size(); index++) {
            DataType type = columns.get(index).type();
            definitions.add(column(index) + " " + (isStoredAsText(type) ? "VARCHAR[]" : type.sql()));
        }
        return definitions.toString();
    }

    /** The stored columns, with their own types and names. */
    static String selection(List<Column> columns) {
        StringJoiner selection = new StringJoiner(", ");
        for (int index = 0; index < columns.size(); index++) {
            Column column = columns.get(index);
            selection.add(
                    "CAST(" + column(index) + " AS " + column.type().sql() + ") AS " + SqlText.name(column.name()));
        }
        return selection.toString();
    }

    /** The stored columns, with their own types. */
    static String typed(List<Column> columns) {
        return selection(named(columns));
    }

    /** The columns under their stored names. */
    static List<Column> named(List<Column> columns) {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> columns.get(index).withName(column(index)))
                .toList();
    }

    /** Closes the appender. */
    static void append(DuckDBAppender appender, List<Column> columns, List<@Nullable Object[]> rows)
            throws SQLException {
        try (appender) {
            for (@Nullable Object[] row : rows) {
                append(appender.beginRow(), columns, row);
                appender.endRow();
            }
            appender.flush();
        }
    }

    static void append(DuckDBAppender row, List<Column> columns, @Nullable Object[] values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            Object value = values[index];
            DataType type = columns.get(index).type();
            if (value == null) {
                row.appendNull();
            } else if (type instanceof Primitive primitive) {
                append(row, primitive, value);
            } else if (type instanceof DataType.ListOf list) {
                row.append(((List<?>) value)
                        .stream().map(each -> element(list.element(), each)).toList());
            } else {
                row.append((BigDecimal) value);
            }
        }
    }

    private static void append(DuckDBAppender row, Primitive type, Object value) throws SQLException {
        switch (type) {
            case BOOLEAN -> row.append((Boolean) value);
            case SMALLINT -> row.append(((Integer) value).shortValue());
            case INTEGER -> row.append((Integer) value);
            case BIGINT -> row.append((Long) value);
            case REAL -> row.append((Float) value);
            case DOUBLE -> row.append((Double) value);
            case VARCHAR -> row.append((String) value);
            case BLOB -> row.append((byte[]) value);
            case UUID -> row.append((UUID) value);
            case DATE -> row.appendEpochDays((Integer) value);
            case TIME -> row.appendDayMicros((Long) value);
            case TIMESTAMP, TIMESTAMPTZ -> row.appendEpochMicros((Long) value);
        }
    }

    /** Reads a value of a result as {@link DataType} describes it. */
    static @Nullable Object read(ResultSet row, int column, DataType type) throws SQLException {
        if (type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMPTZ) {
            long micros = row.getLong(column);
            return micros == 0 && row.getObject(column) == null ? null : (Object) micros;
        }
        Object value;
        try {
            value = row.getObject(column);
        } catch (DateTimeException e) {
            if (type == Primitive.TIME) {
                return ValueText.MICROS_PER_DAY;
            }
            throw e;
        }
        if (value != null && type instanceof DataType.ListOf list) {
            List<@Nullable Object> values = new ArrayList<>();
            try (ResultSet elements = ((Array) value).getResultSet()) {
                while (elements.next()) {
                    values.add(read(elements, 2, list.element()));
                }
            }
            return values;
        }
        if (value instanceof Short number) {
            return number.intValue();
        }
        if (value instanceof LocalDate date) {
            return Math.toIntExact(date.toEpochDay());
        }
        if (value instanceof LocalTime time) {
            return TimeUnit.NANOSECONDS.toMicros(time.toNanoOfDay());
        }
        return type == Primitive.BLOB ? ResultValues.blob(value) : value;
    }

    private static @Nullable Object element(DataType type, @Nullable Object value) {
        if (value != null && TEMPORAL.contains(type)) {
            String text = String.valueOf(ValueText.present(type, value));
            return text.startsWith("+") ? text.substring(1) : text;
        }
        return type == Primitive.SMALLINT && value != null ? (Object) ((Integer) value).shortValue() : value;
    }

    /** In a list the appender takes only java.time values, which cannot hold every time that we can. */
    private static boolean isStoredAsText(DataType type) {
        return type instanceof DataType.ListOf list && TEMPORAL.contains(list.element());
    }
}
