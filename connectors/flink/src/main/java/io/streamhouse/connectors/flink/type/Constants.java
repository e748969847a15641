package io.streamhouse.connectors.flink.type;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Evolution;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Flink's literals and lookup keys as values of a column. */
public final class Constants {
    private Constants() {}

    /** The value that Flink takes as equal to the constant. Empty if the type has none, or the two are not of one kind. */
    public static Optional<Object> exactly(DataType type, Object constant) {
        try {
            return Optional.ofNullable(convert(type, constant));
        } catch (ArithmeticException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static @Nullable Object convert(DataType type, Object constant) {
        if (constant instanceof String || constant instanceof StringData) {
            return text(type, constant.toString());
        }
        if (constant instanceof DecimalData decimal) {
            return number(type, decimal.toBigDecimal());
        }
        if (constant instanceof Float || constant instanceof Double) {
            return type == Primitive.REAL || type == Primitive.DOUBLE ? Evolution.widen(constant, type) : null;
        }
        if (constant instanceof Number number) {
            return number(type, new BigDecimal(number.toString()));
        }
        if (constant instanceof LocalDate date) {
            return type == Primitive.DATE ? Math.toIntExact(date.toEpochDay()) : null;
        }
        if (constant instanceof LocalDateTime time) {
            return type == Primitive.TIMESTAMP ? StreamhouseRows.micros(TimestampData.fromLocalDateTime(time)) : null;
        }
        if (constant instanceof Instant time) {
            return type == Primitive.TIMESTAMPTZ ? StreamhouseRows.micros(TimestampData.fromInstant(time)) : null;
        }
        if (constant instanceof TimestampData time) {
            return type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMPTZ ? StreamhouseRows.micros(time) : null;
        }
        boolean same = constant instanceof Boolean
                ? type == Primitive.BOOLEAN
                : constant instanceof byte[] && type == Primitive.BLOB;
        return same ? constant : null;
    }

    /** Flink compares a UUID or a time as the text that it was given. */
    private static @Nullable Object text(DataType type, String text) {
        if (type == Primitive.UUID) {
            return UUID.fromString(text).toString().equals(text) ? UUID.fromString(text) : null;
        }
        if (type == Primitive.TIME) {
            return TimeText.format(TimeText.parse(text)).equals(text) ? TimeText.parse(text) : null;
        }
        return type == Primitive.VARCHAR ? text : null;
    }

    private static @Nullable Object number(DataType type, BigDecimal number) {
        if (type instanceof DataType.Decimal decimal) {
            BigDecimal scaled = number.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
            return scaled.precision() <= decimal.precision() ? scaled : null;
        }
        if (!(type instanceof Primitive primitive)) {
            return null;
        }
        return switch (primitive) {
            case SMALLINT -> (int) number.shortValueExact();
            case INTEGER, DATE -> number.intValueExact();
            case BIGINT -> number.longValueExact();
            default -> null;
        };
    }
}
