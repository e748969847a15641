package io.streamhouse.connectors.cdc.kafka.message;

import io.streamhouse.catalog.table.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a JSON value, or what an {@link Encoding} made of it, into a column's value: exactly, or not at all. */
public final class Values {
    static final String INFINITY = "infinity";

    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Set<Object> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
    private static final int BRIEF_CHARACTERS = 60;
    private static final int NANOS_PER_MICRO = 1_000;
    private static final long MICROS_PER_SECOND = 1_000_000;

    private Values() {}

    /** Throws {@link UnfitException} if any of the value would be lost. */
    static @Nullable Object fit(@Nullable Object value, DataType type) {
        if (value == null) {
            return null;
        }
        if (type instanceof DataType.Decimal decimal) {
            return decimal(Numeral.of(value).decimal(), decimal);
        }
        if (type instanceof DataType.ListOf list) {
            if (!(value instanceof List<?> elements)) {
                throw new UnfitException("it is not an array");
            }
            return elements.stream().map(each -> fit(each, list.element())).toList();
        }
        try {
            return primitive(value, (DataType.Primitive) type);
        } catch (DateTimeException e) {
            throw new UnfitException("it is not such a time in ISO 8601");
        } catch (ArithmeticException e) {
            throw new UnfitException("it is out of range");
        }
    }

    private static Object primitive(Object value, DataType.Primitive type) {
        return switch (type) {
            case BOOLEAN -> as(Boolean.class, value, "it is neither true nor false");
            case SMALLINT -> within(Numeral.of(value).whole(), Short.MIN_VALUE, Short.MAX_VALUE);
            case INTEGER -> Math.toIntExact(Numeral.of(value).whole());
            case BIGINT -> Numeral.of(value).whole();
            case REAL ->
                isNotFinite(value)
                        ? Float.parseFloat(value.toString())
                        : Numeral.of(value).toFloat();
            case DOUBLE ->
                isNotFinite(value)
                        ? Double.parseDouble(value.toString())
                        : Numeral.of(value).toDouble();
            case VARCHAR -> text(value);
            case BLOB -> value instanceof byte[] bytes ? bytes : base64(value);
            case UUID -> uuid(value);
            case DATE -> infinity(value) != 0 ? infinity(value) * Integer.MAX_VALUE : days(value);
            case TIME ->
                micros((value instanceof LocalTime time ? time : LocalTime.parse(timeText(value))).toNanoOfDay());
            case TIMESTAMP, TIMESTAMPTZ ->
                infinity(value) != 0 ? infinity(value) * Long.MAX_VALUE : micros(instant(value));
        };
    }

    static String text(Object value) {
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value instanceof Map || value instanceof List ? JsonText.write(value) : value.toString();
    }

    /** Short enough for a reason. */
    public static String brief(Object value) {
        String text = JsonText.write(value);
        return text.codePointCount(0, text.length()) <= BRIEF_CHARACTERS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, BRIEF_CHARACTERS)) + "...";
    }

    static byte[] base64(@Nullable Object value) {
        try {
            return Base64.getDecoder().decode(as(String.class, value, "it is not Base64"));
        } catch (IllegalArgumentException e) {
            throw new UnfitException("it is not Base64");
        }
    }

    private static <T> T as(Class<T> kind, @Nullable Object value, String otherwise) {
        if (!kind.isInstance(value)) {
            throw new UnfitException(otherwise);
        }
        return kind.cast(value);
    }

    private static boolean isNotFinite(Object value) {
        return value instanceof String && NOT_FINITE.contains(value);
    }

    private static int within(long value, int least, int most) {
        if (value < least || value > most) {
            throw new UnfitException("it is out of range");
        }
        return (int) value;
    }

    private static BigDecimal decimal(BigDecimal value, DataType.Decimal type) {
        if (value.scale() > type.scale()) {
            throw new UnfitException("it would lose digits");
        }
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > type.precision()) {
            throw new UnfitException("it is out of range");
        }
        return scaled;
    }

    private static UUID uuid(Object value) {
        if (value instanceof String text && UUID_TEXT.matcher(text).matches()) {
            return UUID.fromString(text);
        }
        throw new UnfitException("it is not a UUID");
    }

    private static int infinity(Object value) {
        return value.equals(INFINITY) ? 1 : value.equals("-" + INFINITY) ? -1 : 0;
    }

    private static String timeText(Object value) {
        return as(
                String.class,
                value,
                value instanceof Numeral ? "a number needs a unit in the option columns" : "it is not such a time");
    }

    private static int days(Object value) {
        LocalDate date = value instanceof LocalDate given ? given : LocalDate.parse(timeText(value));
        return within(date.toEpochDay(), 1 - Integer.MAX_VALUE, Integer.MAX_VALUE - 1);
    }

    private static Instant instant(Object value) {
        if (value instanceof Instant instant) {
            return instant;
        }
        if (value instanceof LocalDateTime local) {
            return local.toInstant(ZoneOffset.UTC);
        }
        TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                timeText(value).replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
        return parsed instanceof OffsetDateTime zoned ? zoned.toInstant() : instant(parsed);
    }

    private static long micros(Instant instant) {
        long micros = Math.addExact(
                Math.multiplyExact(instant.getEpochSecond(), MICROS_PER_SECOND), micros(instant.getNano()));
        if (micros == Long.MAX_VALUE || micros <= -Long.MAX_VALUE) {
            throw new UnfitException("it is out of range");
        }
        return micros;
    }

    private static long micros(long nanos) {
        if (nanos % NANOS_PER_MICRO != 0) {
            throw new UnfitException("it is finer than a microsecond");
        }
        return nanos / NANOS_PER_MICRO;
    }
}
