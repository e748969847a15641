package io.streamhouse.connectors.flink.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes Flink's rows, of the types in {@link FlinkTypes#toFlink}, from Streamhouse's. Safe to share between threads. */
public final class FlinkRows {
    private final List<UnaryOperator<Object>> converters;

    public FlinkRows(List<Column> columns, Infinities infinities) {
        converters = columns.stream()
                .map(column -> converter(column.name(), column.type(), infinities))
                .toList();
    }

    /** Fails with {@code INVALID_VALUE} for a value that Flink cannot hold. */
    public GenericRowData convert(RowKind kind, @Nullable Object[] row) {
        GenericRowData converted = new GenericRowData(kind, converters.size());
        for (int index = 0; index < converters.size(); index++) {
            Object value = row[index];
            if (value != null) {
                converted.setField(index, converters.get(index).apply(value));
            }
        }
        return converted;
    }

    public static TimestampData timestamp(long micros) {
        return TimestampData.fromEpochMillis(Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
    }

    private static UnaryOperator<Object> converter(String column, DataType type, Infinities infinities) {
        if (type instanceof DataType.ListOf list) {
            UnaryOperator<Object> element = converter(column, list.element(), infinities);
            return value -> new GenericArrayData(((List<?>) value)
                    .stream()
                            .map(each -> each == null ? null : element.apply(each))
                            .toArray());
        }
        if (type instanceof DataType.Decimal decimal) {
            return value -> requireNonNull(
                    DecimalData.fromBigDecimal((BigDecimal) value, decimal.precision(), decimal.scale()));
        }
        return switch ((Primitive) type) {
            case BOOLEAN, INTEGER, BIGINT, REAL, DOUBLE, BLOB -> value -> value;
            case SMALLINT -> value -> ((Integer) value).shortValue();
            // As bytes, which Flink orders as the server does. It would order two Java strings by their UTF-16.
            case VARCHAR, UUID -> value -> StringData.fromBytes(value.toString().getBytes(UTF_8));
            case TIME -> value -> StringData.fromString(TimeText.format((Long) value));
            case DATE ->
                value -> {
                    checkFinite(column, Math.abs((Integer) value) != Integer.MAX_VALUE, infinities);
                    return value;
                };
            case TIMESTAMP, TIMESTAMPTZ ->
                value -> {
                    checkFinite(column, Math.abs((Long) value) != Long.MAX_VALUE, infinities);
                    return timestamp((Long) value);
                };
        };
    }

    private static void checkFinite(String column, boolean finite, Infinities infinities) {
        if (!finite && infinities == Infinities.FAIL) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_VALUE,
                    "Column " + column + " holds an infinite date or time, which Flink has only as a very distant one,"
                            + " under the option 'infinities' = 'distant'",
                    "Give the table or the catalog that option, or leave the column out.");
        }
    }
}
