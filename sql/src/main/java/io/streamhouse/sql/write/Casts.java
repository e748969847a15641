package io.streamhouse.sql.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a value a column's type if that does not change it. Nothing is rounded, cut or wrapped around. */
final class Casts {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,400}+\\.?\\d{0,400}+|\\.\\d{1,400}+)([eE][+-]?\\d{1,4})?");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern ESCAPED_BYTE = Pattern.compile("\\\\x(\\p{XDigit}{2})");
    private static final int HEX = 16;

    private Casts() {}

    /**
     * Takes a value as {@code Result} describes it, and returns it as {@link DataType} does.
     *
     * @return empty if the type has no such value
     */
    static Optional<Object> exactly(Object value, DataType type) {
        try {
            return Optional.ofNullable(cast(value, type));
        } catch (ArithmeticException | DateTimeException outOfRange) {
            return Optional.empty();
        }
    }

    private static @Nullable Object cast(Object value, DataType type) {
        if (type instanceof DataType.ListOf list) {
            return value instanceof List<?> elements ? list(elements, list.element()) : null;
        }
        if (type instanceof DataType.Decimal decimal) {
            BigDecimal scaled = number(value).setScale(decimal.scale(), RoundingMode.UNNECESSARY);
            return scaled.unscaledValue().abs().compareTo(BigInteger.TEN.pow(decimal.precision())) < 0 ? scaled : null;
        }
        return switch ((Primitive) type) {
            case BOOLEAN -> truth(value);
            case SMALLINT -> Integer.valueOf(number(value).shortValueExact());
            case INTEGER -> Integer.valueOf(number(value).intValueExact());
            case BIGINT -> Long.valueOf(number(value).longValueExact());
            case REAL, DOUBLE -> floating(value, type == Primitive.REAL);
            case VARCHAR -> text(value);
            case BLOB -> value instanceof String text ? bytes(text) : value instanceof byte[] ? value : null;
            case UUID ->
                value instanceof String text && UUID_TEXT.matcher(text).matches() ? UUID.fromString(text) : null;
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                value instanceof String text ? Times.parse(text.strip(), (Primitive) type) : null;
        };
    }

    private static @Nullable Object list(List<?> elements, DataType type) {
        List<@Nullable Object> list = new ArrayList<>(elements.size());
        for (Object element : elements) {
            Object same = element == null ? null : cast(element, type);
            if (same == null && element != null) {
                return null;
            }
            list.add(same);
        }
        return list;
    }

    /** A floating-point number stands for the decimal that it prints as, unless it is whole. */
    private static BigDecimal number(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal;
        }
        if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte) {
            return BigDecimal.valueOf(((Number) value).longValue());
        }
        if (value instanceof Double || value instanceof Float) {
            double number = ((Number) value).doubleValue();
            if (Double.isFinite(number) && number == Math.rint(number)) {
                return new BigDecimal(number);
            }
        }
        String text = value instanceof Number || value instanceof String
                ? value.toString().strip()
                : "";
        if (!NUMBER.matcher(text).matches()) {
            throw new ArithmeticException("not a number");
        }
        return new BigDecimal(text);
    }

    /** Few decimals are exact in binary, so one fits if the nearest value, printed with as many digits, is the same. */
    private static @Nullable Object floating(Object value, boolean narrow) {
        Double binary = value instanceof Double || value instanceof Float
                ? (Double) ((Number) value).doubleValue()
                : named(value);
        if (binary != null && !narrow) {
            return binary;
        }
        if (binary != null && Double.compare(binary, binary.floatValue()) == 0) {
            return binary.floatValue();
        }
        BigDecimal given = value instanceof Double wide ? BigDecimal.valueOf(wide) : number(value);
        Number nearest = narrow ? (Number) Float.valueOf(given.toString()) : (Number) Double.valueOf(given.toString());
        if (Double.isInfinite(nearest.doubleValue())) {
            return null;
        }
        MathContext digits = new MathContext(given.stripTrailingZeros().precision());
        boolean same = new BigDecimal(nearest.doubleValue()).round(digits).compareTo(given) == 0
                || new BigDecimal(nearest.toString()).compareTo(given) == 0;
        return same ? nearest : null;
    }

    private static @Nullable Double named(Object value) {
        return switch (value instanceof String text ? text.strip().toLowerCase(Locale.ROOT) : "") {
            case "nan" -> Double.NaN;
            case "infinity", "+infinity", "inf" -> Double.POSITIVE_INFINITY;
            case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
            case "-0", "-0.0" -> -0.0;
            default -> null;
        };
    }

    private static @Nullable Boolean truth(Object value) {
        return switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "1" -> true;
            case "false", "f", "no", "0" -> false;
            default -> null;
        };
    }

    private static @Nullable String text(Object value) {
        if (value instanceof String text) {
            // Half of a surrogate pair has no UTF-8, and would be stored as a question mark.
            return text.codePoints().anyMatch(each -> Character.getType(each) == Character.SURROGATE) ? null : text;
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Number || value instanceof Boolean ? value.toString() : null;
    }

    /** Text is its UTF-8, with {@code \xHH} for any byte, as in DuckDB. */
    private static byte @Nullable [] bytes(String text) {
        if (text(text) == null) {
            return null;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Matcher escape = ESCAPED_BYTE.matcher(text);
        int from = 0;
        for (; escape.find(); from = escape.end()) {
            bytes.writeBytes(text.substring(from, escape.start()).getBytes(UTF_8));
            bytes.write(Integer.parseInt(escape.group(1), HEX));
        }
        bytes.writeBytes(text.substring(from).getBytes(UTF_8));
        return bytes.toByteArray();
    }
}
