package io.streamhouse.connectors.cdc.mysql.value;

import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Locale;

/** A date and a time of day as MySQL keeps them, which may be no real date: any of the parts may be zero. */
public record Moment(int year, int month, int day, long microsOfDay) {
    static final long DAY_MICROS = 86_400_000_000L;
    static final long SECOND_MICROS = 1_000_000;
    static final Moment ZERO = new Moment(0, 0, 0, 0);

    /** Takes {@code 2025-01-31}, with or without {@code 23:59:59.5}. */
    static Moment parse(String text) {
        return new Moment(
                Integer.parseInt(text, 0, 4, 10),
                Integer.parseInt(text, 5, 7, 10),
                Integer.parseInt(text, 8, 10, 10),
                text.length() > 10 ? parseTime(text.substring(11)) : 0);
    }

    /** Takes {@code -838:59:59.5}, and gives microseconds. */
    static long parseTime(String text) {
        boolean negative = text.charAt(0) == '-';
        int colon = text.indexOf(':');
        long micros = (Long.parseLong(text, negative ? 1 : 0, colon, 10) * 3600
                        + Long.parseLong(text, colon + 1, colon + 3, 10) * 60
                        + Long.parseLong(text, colon + 4, colon + 6, 10))
                * SECOND_MICROS;
        if (text.length() > colon + 6) {
            micros += Long.parseLong(text.substring(colon + 7) + "000000", 0, 6, 10);
        }
        return negative ? -micros : micros;
    }

    /** From the 64 bits in which the server computes: year and month, day, hour, minute, second, and 24 bits of microseconds. */
    static Moment unpack(long packed) {
        int months = (int) (packed >> 46);
        return new Moment(months / 13, months % 13, (int) (packed >> 41) & 31, unpackTime(packed & ((1L << 41) - 1)));
    }

    /** The same for a time alone, which has a sign and more bits for its hours. */
    static long unpackTime(long packed) {
        long size = Math.abs(packed);
        long seconds = (size >> 36) * 3600 + (size >> 30 & 63) * 60 + (size >> 24 & 63);
        return Long.signum(packed) * (seconds * SECOND_MICROS + (size & 0xff_ffff));
    }

    static String timeText(long micros, int scale) {
        long seconds = Math.abs(micros) / SECOND_MICROS;
        String whole = String.format(
                Locale.ROOT,
                "%s%02d:%02d:%02d",
                micros < 0 ? "-" : "",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60);
        return scale == 0
                ? whole
                : whole + "."
                        + Long.toString(SECOND_MICROS + Math.abs(micros) % SECOND_MICROS)
                                .substring(1, 1 + scale);
    }

    String dateText() {
        return String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
    }

    String text(int scale) {
        return dateText() + " " + timeText(microsOfDay, scale);
    }

    /** Days since 1970. */
    int epochDay() {
        try {
            return (int) LocalDate.of(year, month, day).toEpochDay();
        } catch (DateTimeException e) {
            throw new UnfitValueException(equals(ZERO) ? "a zero date in the key" : "a date that no calendar has");
        }
    }
}
