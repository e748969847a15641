package io.streamhouse.sql;

import io.streamhouse.catalog.table.DataType;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Spells the values that a {@link Result} holds as text. */
final class ValueText {
    private static final long MICROS_PER_SECOND = 1_000_000;
    static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private ValueText() {}

    /** Turns a value as {@link DataType} describes it into one as {@link Result} does. */
    static @Nullable Object present(DataType type, @Nullable Object value) {
        if (value == null || type instanceof DataType.Decimal) {
            return value;
        }
        if (type instanceof DataType.ListOf list) {
            return ((List<?>) value)
                    .stream().map(each -> present(list.element(), each)).toList();
        }
        return switch ((DataType.Primitive) type) {
            case UUID -> value.toString();
            case DATE -> date((Integer) value);
            case TIME -> time((Long) value);
            case TIMESTAMP -> timestamp((Long) value, "");
            case TIMESTAMPTZ -> timestamp((Long) value, "Z");
            default -> value;
        };
    }

    static String date(int days) {
        return Math.abs(days) == Integer.MAX_VALUE
                ? infinity(days)
                : LocalDate.ofEpochDay(days).toString();
    }

    static String time(long micros) {
        return micros == MICROS_PER_DAY
                ? "24:00:00"
                : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(micros * 1_000));
    }

    static String timestamp(long micros, String zone) {
        if (Math.abs(micros) == Long.MAX_VALUE) {
            return infinity(micros);
        }
        return LocalDate.ofEpochDay(Math.floorDiv(micros, MICROS_PER_DAY)) + "T"
                + time(Math.floorMod(micros, MICROS_PER_DAY)) + zone;
    }

    private static String infinity(long sign) {
        return sign > 0 ? "infinity" : "-infinity";
    }
}
