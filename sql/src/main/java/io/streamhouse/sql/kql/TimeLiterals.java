package io.streamhouse.sql.kql;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes times as KQL spells them. */
final class TimeLiterals {
    static final long SECOND = 10_000_000;
    static final long DAY = 86_400 * SECOND;

    private static final Pattern AMOUNT = Pattern.compile("([-+]?\\d{1,20}(?:\\.\\d{1,20})?) *([a-z]*)");
    private static final Pattern CLOCK =
            Pattern.compile("(-?)(?:(\\d{1,8})\\.)?([01]?\\d|2[0-3]):([0-5]?\\d)(?::([0-5]?\\d(?:\\.\\d{1,9})?))?");
    private static final Pattern ISO = Pattern.compile(
            "(\\d{4})(?:[-/.](\\d\\d?)(?:[-/.](\\d\\d?))?)?"
                    + "(?:[T ]+(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d{1,9}))?)?)?)? *(Z|GMT|UTC|[-+]\\d\\d(?::?\\d\\d)?)?");
    private static final Pattern AMERICAN = Pattern.compile("^(\\d\\d?)[-/](\\d\\d?)[-/](\\d{4})");
    private static final DateTimeFormatter TICKS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSS'Z'", Locale.ROOT);

    private TimeLiterals() {}

    /** Fails with an {@code IllegalArgumentException} or an {@code ArithmeticException}. */
    static long ticks(String text) {
        Matcher clock = CLOCK.matcher(text);
        if (clock.matches()) {
            BigDecimal ticks = BigDecimal.ZERO;
            long[] units = {DAY, 3_600 * SECOND, 60 * SECOND, SECOND};
            for (int unit = 0; unit < units.length; unit++) {
                ticks = ticks.add(new BigDecimal(requireNonNullElse(clock.group(2 + unit), "0"))
                        .multiply(BigDecimal.valueOf(units[unit])));
            }
            return (clock.group(1).isEmpty() ? ticks : ticks.negate())
                    .toBigInteger()
                    .longValueExact();
        }
        Matcher amount = AMOUNT.matcher(text);
        if (!amount.matches()) {
            throw new IllegalArgumentException();
        }
        long nanoseconds =
                switch (amount.group(2).replaceFirst("(?<=..)s$", "").replaceFirst("(?<=.)sec(ond)?$", "")) {
                    case "", "d", "day" -> 100 * DAY;
                    case "h", "hr", "hour" -> 360_000 * SECOND;
                    case "m", "min", "minute" -> 6_000 * SECOND;
                    case "s", "sec", "second" -> 100 * SECOND;
                    case "ms", "milli" -> 1_000_000;
                    case "micro" -> 1_000;
                    case "tick" -> 100;
                    case "nano" -> 1;
                    default -> throw new IllegalArgumentException();
                };
        return new BigDecimal(amount.group(1))
                .multiply(BigDecimal.valueOf(nanoseconds, 2))
                .toBigInteger()
                .longValueExact();
    }

    static String text(long ticks) {
        long seconds = Math.abs(ticks % DAY / SECOND);
        long days = Math.abs(ticks / DAY);
        long fraction = Math.abs(ticks % SECOND);
        return (ticks < 0 ? "-" : "")
                + (days == 0 ? "" : days + ".")
                + DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(seconds))
                + (fraction == 0 ? "" : "." + Long.toString(SECOND + fraction).substring(1));
    }

    /** In UTC. Fails with a {@code DateTimeException}. */
    static LocalDateTime datetime(String text) {
        Matcher parts = ISO.matcher(AMERICAN.matcher(text)
                .replaceFirst("$3-$1-$2")
                .replaceFirst("^(\\d{4}), *(\\d+), *(\\d+)$", "$1-$2-$3"));
        OffsetDateTime time;
        if (parts.matches()) {
            IntUnaryOperator part =
                    group -> Integer.parseInt(requireNonNullElse(parts.group(group), group <= 3 ? "1" : "0"));
            int nanoseconds = Integer.parseInt((requireNonNullElse(parts.group(7), "") + "000000000").substring(0, 9));
            time = LocalDate.of(part.applyAsInt(1), part.applyAsInt(2), part.applyAsInt(3))
                    .atTime(part.applyAsInt(4), part.applyAsInt(5), part.applyAsInt(6), nanoseconds)
                    .atOffset(ZoneOffset.of(
                            requireNonNullElse(parts.group(8), "Z").replaceFirst("GMT|UTC", "Z")));
        } else {
            time = OffsetDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME);
        }
        return time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime().truncatedTo(ChronoUnit.MICROS);
    }

    static String text(LocalDateTime time) {
        return TICKS.format(time);
    }
}
