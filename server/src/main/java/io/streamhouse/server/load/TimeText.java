package io.streamhouse.server.load;

import io.streamhouse.server.load.LoadOptions.DateOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A date, a time of day or both, as people write them.
 *
 * @param day since 1970
 * @param nanos from that day's start in UTC
 * @param ordered whether another order of day, month and year could read it otherwise
 */
record TimeText(long day, long nanos, boolean timed, boolean zoned, boolean ordered, boolean shortYear) {
    static final long MICROS_PER_DAY = 86_400_000_000L;

    /** Two-digit years from here on are in the 1900s, as in POSIX. */
    static final int PIVOT_YEAR = 69;

    private static final int LONGEST = 80;

    /** The commonest spelling, which is read without a pattern. It may end after the date or before the Z. */
    private static final String PLAIN_ISO = "0000-00-00T00:00:00Z";

    private static final int DATE_LENGTH = PLAIN_ISO.indexOf('T');

    private static final Map<String, Integer> MONTHS = months();
    private static final String CLOCK =
            "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?(?: ?(?<half>[AaPp])\\.?[Mm]\\.?)?";
    private static final String THEN_TIME =
            "(?:(?:T|,? +| at )" + CLOCK + "(?: ?(?<zone>Z|UTC|GMT|(?:UTC|GMT)?[+-]\\d\\d(?::?\\d\\d)?))?)?";
    private static final String WEEKDAY = "(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*, )?";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern DIGITS = Pattern.compile(
            "(?<a>[+-]\\d{4,7}|\\d{1,4})(?<between>[-/.]) ?(?<b>\\d{1,2})\\k<between> ?(?<c>\\d{1,4})" + THEN_TIME);
    private static final List<Pattern> NAMED = Stream.of(
                    WEEKDAY
                            + "(?<day>\\d{1,2})(?:st|nd|rd|th|\\.)?[ -]?(?:de )?(?<month>\\p{L}{3,10})\\.?,?[ -]?(?:de )?(?<year>\\d{4}|\\d\\d)",
                    WEEKDAY + "(?<month>\\p{L}{3,10})\\.?[ -](?<day>\\d{1,2})(?:st|nd|rd|th)?,?[ -](?<year>\\d{4})",
                    "(?<year>\\d{4})[ -](?<month>\\p{L}{3,10})[ -](?<day>\\d{1,2})",
                    "(?<year>\\d{4})\\u5E74(?<month>\\d{1,2})\\u6708(?<day>\\d{1,2})\\u65E5")
            .map(date -> Pattern.compile(date + THEN_TIME))
            .toList();

    static boolean isDate(String text) {
        return Stream.of(DateOrder.values()).anyMatch(order -> date(text, order, false) != null);
    }

    /**
     * A date with or without a time, or null.
     *
     * @param chosen whether the user gave the order. If not, spellings that no country uses with it are not dates.
     */
    static @Nullable TimeText date(String written, DateOrder order, boolean chosen) {
        if (written.length() > LONGEST || written.length() < "1/1/70".length()) {
            return null;
        }
        try {
            if (isPlainIso(written)) {
                return fromPlainIso(written);
            }
            String text = NumberText.ascii(written);
            Matcher digits = DIGITS.matcher(text);
            if (digits.matches()) {
                return fromDigits(digits, order, chosen);
            }
            for (Pattern pattern : NAMED) {
                Matcher parts = pattern.matcher(text);
                Integer month =
                        parts.matches() ? MONTHS.get(parts.group("month").toLowerCase(Locale.ROOT)) : null;
                if (month != null) {
                    return of(parts, parts.group("year"), month, parts.group("day"), false);
                }
            }
            return null;
        } catch (DateTimeException noSuchDate) {
            return null;
        }
    }

    /** A time of day alone, or null. */
    static @Nullable TimeText time(String text) {
        Matcher parts = TIME.matcher(text);
        try {
            return parts.matches()
                    ? new TimeText(
                            0,
                            text.equals("24:00:00") ? MICROS_PER_DAY * 1_000 : clock(parts),
                            true,
                            false,
                            false,
                            false)
                    : null;
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }

    /** Whether microseconds can hold it. */
    boolean isExact() {
        return nanos % 1_000 == 0;
    }

    long micros() {
        return Math.addExact(Math.multiplyExact(day, MICROS_PER_DAY), nanos / 1_000);
    }

    private static boolean isPlainIso(String text) {
        if (text.length() != DATE_LENGTH
                && text.length() != PLAIN_ISO.length()
                && text.length() != PLAIN_ISO.length() - 1) {
            return false;
        }
        for (int index = 0; index < text.length(); index++) {
            char each = text.charAt(index);
            char shape = each >= '0' && each <= '9' ? '0' : each == ' ' ? 'T' : each;
            if (shape != PLAIN_ISO.charAt(index)) {
                return false;
            }
        }
        return true;
    }

    private static TimeText fromPlainIso(String text) {
        boolean timed = text.length() > DATE_LENGTH;
        long day = LocalDate.of(100 * pair(text, 0) + pair(text, 2), pair(text, 5), pair(text, 8))
                .toEpochDay();
        long nanos = timed
                ? LocalTime.of(pair(text, 11), pair(text, 14), pair(text, 17)).toNanoOfDay()
                : 0;
        return new TimeText(day, nanos, timed, text.length() == PLAIN_ISO.length(), false, false);
    }

    private static int pair(String digits, int at) {
        return Integer.parseInt(digits, at, at + 2, 10);
    }

    private static @Nullable TimeText fromDigits(Matcher parts, DateOrder order, boolean chosen) {
        String first = parts.group("a");
        String middle = parts.group("b");
        String last = parts.group("c");
        String between = parts.group("between");
        if (first.length() >= 4) {
            return last.length() <= 2 ? of(parts, first, Integer.parseInt(middle), last, false) : null;
        }
        boolean padded = first.length() == 2 && middle.length() == 2;
        // Short numbers between dots or dashes are versions and scores.
        boolean hasYear = last.length() == 4 || (last.length() == 2 && (padded || chosen || between.equals("/")));
        if (first.length() == 3 || !hasYear) {
            return null;
        }
        return switch (order) {
            case DMY -> of(parts, last, Integer.parseInt(middle), first, true);
            case MDY -> chosen || !between.equals(".") ? of(parts, last, Integer.parseInt(first), middle, true) : null;
            case YMD ->
                last.length() == 2 && first.length() == 2 && (chosen || between.equals("-"))
                        ? of(parts, first, Integer.parseInt(middle), last, true)
                        : null;
        };
    }

    private static TimeText of(Matcher parts, String year, int month, String day, boolean ordered) {
        boolean shortYear = year.length() == 2;
        int number = Integer.parseInt(year);
        LocalDate date = LocalDate.of(
                shortYear ? number + (number < PIVOT_YEAR ? 2000 : 1900) : number, month, Integer.parseInt(day));
        boolean timed = parts.group("hour") != null;
        String zone = parts.group("zone");
        long offset = zone == null || !Character.isDigit(zone.charAt(zone.length() - 1))
                ? 0
                : ZoneOffset.of(zone.substring(Character.isLetter(zone.charAt(0)) ? 3 : 0))
                        .getTotalSeconds();
        return new TimeText(
                date.toEpochDay(),
                timed ? clock(parts) - offset * 1_000_000_000 : 0,
                timed,
                zone != null,
                ordered,
                shortYear);
    }

    private static long clock(Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            hour = java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        String fraction = parts.group("fraction");
        return LocalTime.of(
                        hour,
                        Integer.parseInt(parts.group("minute")),
                        Integer.parseInt(Objects.requireNonNullElse(parts.group("second"), "0")),
                        fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())))
                .toNanoOfDay();
    }

    /** No name means different months in two of these languages. */
    private static Map<String, Integer> months() {
        Map<String, Integer> months = new HashMap<>(Map.of("mrz", 3));
        for (Month month : Month.values()) {
            months.put(Integer.toString(month.getValue()), month.getValue());
            months.put("0" + month.getValue(), month.getValue());
            for (String language : List.of("en", "de", "fr", "es", "it", "nl", "pt")) {
                for (TextStyle style : List.of(TextStyle.FULL, TextStyle.SHORT, TextStyle.SHORT_STANDALONE)) {
                    String name = month.getDisplayName(style, Locale.forLanguageTag(language));
                    months.put(name.replace(".", "").toLowerCase(Locale.ROOT), month.getValue());
                }
            }
        }
        return Map.copyOf(months);
    }
}
