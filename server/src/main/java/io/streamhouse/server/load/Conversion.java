package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.server.load.LoadOptions.DateOrder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the cells of one column into values, exactly or not at all.
 *
 * @param asked whether the user gave the type, which lets numbers be read as dates
 * @param emptyIsNull whether empty text is NULL
 */
record Conversion(DataType type, char mark, DateOrder order, boolean asked, boolean emptyIsNull, List<String> nulls) {
    private static final Set<String> NULL_WORDS =
            Set.of("null", "none", "nil", "na", "n/a", "#n/a", "<na>", "nat", "\\n", "-", "--", "\u2013", "\u2014");
    private static final Set<String> TRUE = Set.of("true", "t", "yes", "y", "1");
    private static final Set<String> FALSE = Set.of("false", "f", "no", "n", "0");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern SERIAL = Pattern.compile("\\d{5}(?:\\.\\d+)?");
    private static final long SERIAL_OF_1970 = 25_569;

    /** A cell that the type cannot hold. The message completes a sentence about the cell. */
    static final class Misfit extends Exception {
        private static final long serialVersionUID = 1L;

        Misfit(String problem) {
            super(problem, null, false, false);
        }
    }

    static boolean isNullWord(String text) {
        return text.length() <= "null".length() && NULL_WORDS.contains(text.toLowerCase(Locale.ROOT));
    }

    static boolean isInfinity(String text) {
        return text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity");
    }

    /** The value as {@link DataType} describes it. */
    @Nullable
    Object apply(@Nullable Object cell) throws Misfit {
        return convert(type, cell);
    }

    private @Nullable Object convert(DataType to, @Nullable Object cell) throws Misfit {
        if (cell == null
                || (cell instanceof String written
                        && (nulls.contains(written) || (emptyIsNull && written.isEmpty())))) {
            return null;
        }
        if (to == Primitive.VARCHAR) {
            return cell instanceof byte[] bytes ? decode(bytes) : Records.text(cell);
        }
        if (to == Primitive.BLOB) {
            return cell instanceof byte[] ? cell : base64(Records.text(cell));
        }
        String text = Records.text(cell).strip();
        if (cell instanceof String && (text.isEmpty() || isNullWord(text))) {
            return null;
        }
        if (to instanceof DataType.ListOf list) {
            List<@Nullable Object> values = new ArrayList<>();
            for (Object element : require(
                    cell instanceof Records.Nested nested ? nested.elements() : JsonCells.elements(text),
                    "a JSON list")) {
                values.add(convert(list.element(), element));
            }
            return values;
        }
        char decimalMark = cell instanceof String ? mark : '.';
        try {
            return to instanceof DataType.Decimal decimal
                    ? decimal(decimal, number(text, decimalMark))
                    : primitive((Primitive) to, text, decimalMark);
        } catch (ArithmeticException e) {
            throw new Misfit("does not fit " + to.sql() + " exactly");
        }
    }

    private Object primitive(Primitive to, String text, char decimalMark) throws Misfit {
        return switch (to) {
            case BOOLEAN -> {
                String word = text.toLowerCase(Locale.ROOT);
                yield require(
                        (TRUE.contains(word) || FALSE.contains(word)) ? TRUE.contains(word) : null, "true or false");
            }
            case SMALLINT -> (int) number(text, decimalMark).shortValueExact();
            case INTEGER -> number(text, decimalMark).intValueExact();
            case BIGINT -> number(text, decimalMark).longValueExact();
            case REAL, DOUBLE -> floating(to, text, decimalMark);
            case UUID -> UUID.fromString(require(UUID_TEXT.matcher(text).matches() ? text : null, "a UUID"));
            case TIME -> exact(require(TimeText.time(text), "a time of day")).micros();
            case DATE ->
                isInfinity(text) ? (text.startsWith("-") ? -1 : 1) * Integer.MAX_VALUE : day(moment(text, decimalMark));
            case TIMESTAMP, TIMESTAMPTZ ->
                isInfinity(text)
                        ? (text.startsWith("-") ? -1 : 1) * Long.MAX_VALUE
                        : exact(moment(text, decimalMark)).micros();
            case VARCHAR, BLOB -> throw new IllegalArgumentException("taken as it is: " + to);
        };
    }

    private static BigDecimal number(String text, char decimalMark) throws Misfit {
        return require(NumberText.read(text, decimalMark), "a number").value();
    }

    private static BigDecimal decimal(DataType.Decimal to, BigDecimal number) {
        BigDecimal value = number.setScale(to.scale(), RoundingMode.UNNECESSARY);
        if (value.precision() > to.precision()) {
            throw new ArithmeticException();
        }
        return value;
    }

    private static Object floating(Primitive to, String text, char decimalMark) throws Misfit {
        NumberText number = NumberText.read(text, decimalMark);
        String plain = number != null
                ? number.plain()
                : require(NumberText.special(text), "a number").toString();
        Number value = to == Primitive.REAL ? (Number) Float.valueOf(plain) : (Number) Double.valueOf(plain);
        if (number != null
                && (Double.isInfinite(value.doubleValue())
                        || (value.doubleValue() == 0 && number.value().signum() != 0))) {
            throw new ArithmeticException();
        }
        return value;
    }

    private TimeText moment(String text, char decimalMark) throws Misfit {
        String serial = asked ? text.replace(decimalMark, '.') : "";
        if (asked && SERIAL.matcher(serial).matches()) {
            // A spreadsheet keeps times to about a millisecond.
            long millis = Math.round((Double.parseDouble(serial) - SERIAL_OF_1970) * (TimeText.MICROS_PER_DAY / 1e3));
            return new TimeText(0, Math.multiplyExact(millis, 1_000_000), true, false, false, false);
        }
        String date = asked ? text.replaceFirst("^(\\d{4})(\\d\\d)(\\d\\d)$", "$1-$2-$3") : text;
        return require(TimeText.date(date, order, true), "a date");
    }

    private static int day(TimeText moment) {
        long nanosPerDay = TimeText.MICROS_PER_DAY * 1_000;
        if (moment.nanos() % nanosPerDay != 0) {
            throw new ArithmeticException();
        }
        return Math.toIntExact(moment.day() + moment.nanos() / nanosPerDay);
    }

    private static TimeText exact(TimeText moment) throws Misfit {
        if (!moment.isExact()) {
            throw new Misfit("is finer than a microsecond");
        }
        return moment;
    }

    private static String decode(byte[] bytes) throws Misfit {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (java.nio.charset.CharacterCodingException e) {
            throw new Misfit("is the Base64 of bytes that are not UTF-8");
        }
    }

    private static byte[] base64(String text) throws Misfit {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new Misfit("is not Base64");
        }
    }

    private static <T> T require(@Nullable T value, String what) throws Misfit {
        if (value == null) {
            throw new Misfit("is not " + what);
        }
        return value;
    }
}
