package io.streamhouse.connectors.flink.type;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Evolution;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes Streamhouse's rows from Flink's, exactly or not at all. Safe to share between threads. */
public final class StreamhouseRows {
    private final List<Column> columns;
    private final List<RowData.FieldGetter> getters = new ArrayList<>();
    private final List<UnaryOperator<Object>> converters = new ArrayList<>();

    /**
     * Matches the fields to the columns by position. A field must have the type that {@link FlinkTypes} maps to or from its
     * column's, or one that widens to it.
     */
    public StreamhouseRows(RowType fields, List<Column> columns) {
        this.columns = List.copyOf(columns);
        for (int index = 0; index < columns.size(); index++) {
            // The getter of a type that is NOT NULL would read a NULL as zero.
            LogicalType field = fields.getTypeAt(index).copy(true);
            getters.add(RowData.createFieldGetter(field, index));
            converters.add(converter(
                    columns.get(index).name(), field, columns.get(index).type()));
        }
    }

    /** Fails with {@code INVALID_VALUE} for a value that its column cannot hold. Shares no memory with the row. */
    public @Nullable Object[] convert(RowData row) {
        @Nullable Object[] converted = new Object[columns.size()];
        for (int index = 0; index < converted.length; index++) {
            Object value = getters.get(index).getFieldOrNull(row);
            try {
                converted[index] = value == null ? null : converters.get(index).apply(value);
            } catch (IllegalArgumentException | ArithmeticException e) {
                Column column = columns.get(index);
                throw new StreamhouseException(
                        ErrorCode.INVALID_VALUE,
                        "A value does not fit column " + column.name() + " of type "
                                + column.type().sql() + ": " + e.getMessage(),
                        "Round or correct it in the query.");
            }
        }
        return converted;
    }

    private static UnaryOperator<Object> converter(String column, LogicalType field, DataType type) {
        DataType given = FlinkTypes.fromFlink(column, field);
        if (field instanceof ArrayType array && type instanceof DataType.ListOf list) {
            LogicalType element = array.getElementType().copy(true);
            return list(ArrayData.createElementGetter(element), converter(column, element, list.element()));
        }
        if (given == Primitive.VARCHAR && type == Primitive.UUID) {
            return value -> uuid(value.toString());
        }
        if (given == Primitive.VARCHAR && type == Primitive.TIME) {
            return value -> TimeText.parse(value.toString());
        }
        if (!given.equals(type) && !Evolution.widens(given, type)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "Column " + column + " is " + type.sql() + ", but Flink gives it " + field.asSummaryString(),
                    "Cast it to " + FlinkTypes.toFlink(type) + ".");
        }
        if (!(type instanceof Primitive primitive)) {
            return value -> ((DecimalData) value).toBigDecimal();
        }
        return switch (primitive) {
            case BOOLEAN, REAL, DATE -> value -> value;
            case SMALLINT, INTEGER -> value -> ((Number) value).intValue();
            case BIGINT -> value -> ((Number) value).longValue();
            case DOUBLE -> value -> ((Number) value).doubleValue();
            case VARCHAR, UUID -> Object::toString;
            case BLOB -> value -> ((byte[]) value).clone();
            case TIME -> value -> (Integer) value * 1000L;
            case TIMESTAMP, TIMESTAMPTZ -> value -> micros((TimestampData) value);
        };
    }

    private static UnaryOperator<Object> list(ArrayData.ElementGetter getter, UnaryOperator<Object> converter) {
        return value -> {
            ArrayData array = (ArrayData) value;
            List<@Nullable Object> elements = new ArrayList<>(array.size());
            for (int index = 0; index < array.size(); index++) {
                Object element = getter.getElementOrNull(array, index);
                elements.add(element == null ? null : converter.apply(element));
            }
            return elements;
        };
    }

    /** Java's parser also takes groups that are too short. */
    private static UUID uuid(String text) {
        UUID parsed = UUID.fromString(text);
        if (!parsed.toString().equalsIgnoreCase(text)) {
            throw new IllegalArgumentException("it is not a UUID");
        }
        return parsed;
    }

    static long micros(TimestampData time) {
        if (time.getNanoOfMillisecond() % 1000 != 0) {
            throw new IllegalArgumentException("it has a part of a microsecond");
        }
        // Counted from the nearer millisecond to 1970, so that minus infinity does not overflow on the way.
        long carry = time.getMillisecond() < 0 ? 1 : 0;
        return Math.addExact(
                Math.multiplyExact(time.getMillisecond() + carry, 1000),
                time.getNanoOfMillisecond() / 1000 - carry * 1000);
    }
}
