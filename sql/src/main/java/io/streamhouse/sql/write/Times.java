package io.streamhouse.sql.write;

import io.streamhouse.catalog.table.DataType.Primitive;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times in ISO 8601, with a space or a T between the two. A time without a zone is UTC. */
final class Times {
    private static final String CLOCK =
            "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.(?<fraction>\\d{1,6})0*+)?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern MOMENT =
            Pattern.compile("(?<year>[+-]?\\d{4,7})-(?<month>\\d\\d?)-(?<day>\\d\\d?)(?:[T ]" + CLOCK
                    + " ?(?:Z|UTC|(?<zone>[+-]\\d\\d(?::?\\d\\d){0,2}))?)?");
    /** JDBC drivers send a date with their own zone, which does not change the day. */
    private static final Pattern ZONED_DATE = Pattern.compile("(\\S+) [+-]\\d\\d(?::\\d\\d){0,2}");

    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private Times() {}

    /** Null if the text is no value of the type, as with a time of day in a date or a part of a microsecond. */
    static @Nullable Object parse(String text, Primitive type) {
        if (type == Primitive.TIME) {
            Matcher time = TIME.matcher(text);
            return time.matches() ? clock(time) : null;
        }
        int infinity = text.equalsIgnoreCase("infinity") ? 1 : text.equalsIgnoreCase("-infinity") ? -1 : 0;
        if (infinity != 0) {
            return type == Primitive.DATE
                    ? (Object) (infinity * Integer.MAX_VALUE)
                    : (Object) (infinity * Long.MAX_VALUE);
        }
        Matcher zoned = ZONED_DATE.matcher(text);
        Matcher moment = MOMENT.matcher(type == Primitive.DATE && zoned.matches() ? zoned.group(1) : text);
        if (!moment.matches()) {
            return null;
        }
        long days = LocalDate.of(part(moment, "year"), part(moment, "month"), part(moment, "day"))
                .toEpochDay();
        String zone = moment.group("zone");
        long micros = clock(moment) - (zone == null ? 0 : ZoneOffset.of(zone).getTotalSeconds() * MICROS_PER_SECOND);
        if (type == Primitive.DATE) {
            return micros == 0 && Math.abs(days) < Integer.MAX_VALUE ? (Object) (int) days : null;
        }
        long instant = Math.addExact(Math.multiplyExact(days, MICROS_PER_DAY), micros);
        return Math.absExact(instant) < Long.MAX_VALUE ? (Object) instant : null;
    }

    private static long clock(Matcher time) {
        String fraction = Objects.requireNonNullElse(time.group("fraction"), "");
        long seconds = TimeUnit.HOURS.toSeconds(part(time, "hour"))
                + ChronoField.MINUTE_OF_HOUR.checkValidValue(part(time, "minute")) * 60
                + ChronoField.SECOND_OF_MINUTE.checkValidValue(part(time, "second"));
        long micros = seconds * MICROS_PER_SECOND + Long.parseLong((fraction + "000000").substring(0, 6));
        if (micros > MICROS_PER_DAY) {
            throw new DateTimeException("past the end of the day");
        }
        return micros;
    }

    private static int part(Matcher matcher, String name) {
        String digits = matcher.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
