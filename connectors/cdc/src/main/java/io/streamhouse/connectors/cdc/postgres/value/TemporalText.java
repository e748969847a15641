package io.streamhouse.connectors.cdc.postgres.value;

import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import java.time.LocalDate;

/** Reads dates and times as Postgres writes them in ISO style and UTC, such as {@code 0044-03-15 12:00:00.5+00 BC}. */
final class TemporalText {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
    private static final int MONTH_AND_DAY = "-01-01".length();
    private static final int WHOLE_SECONDS = "00:00:00".length();

    private TemporalText() {}

    static int date(String text) {
        return text.endsWith("infinity") ? sign(text) * Integer.MAX_VALUE : Math.toIntExact(days(text));
    }

    static long time(String text) {
        long micros = microsOfDay(text, 0);
        if (micros == MICROS_PER_DAY) {
            throw new UnfitValueException("the time 24:00:00");
        }
        return micros;
    }

    static long timestamp(String text) {
        if (text.endsWith("infinity")) {
            return sign(text) * Long.MAX_VALUE;
        }
        long days = days(text);
        // Postgres counts from 2000, so its range ends thirty years after that of microseconds since 1970.
        if (days >= Long.MAX_VALUE / MICROS_PER_DAY) {
            throw new UnfitValueException("a timestamp after the year 294246");
        }
        return days * MICROS_PER_DAY + microsOfDay(text, text.indexOf(' ') + 1);
    }

    private static int sign(String infinity) {
        return infinity.startsWith("-") ? -1 : 1;
    }

    private static long days(String text) {
        int dash = text.indexOf('-');
        int year = number(text, 0, dash);
        return LocalDate.of(
                        text.endsWith(" BC") ? 1 - year : year,
                        number(text, dash + 1, dash + 3),
                        number(text, dash + 4, dash + MONTH_AND_DAY))
                .toEpochDay();
    }

    private static long microsOfDay(String text, int start) {
        long seconds = number(text, start, start + 2) * 3600L
                + number(text, start + 3, start + 5) * 60L
                + number(text, start + 6, start + WHOLE_SECONDS);
        long micros = seconds * MICROS_PER_SECOND;
        int at = start + WHOLE_SECONDS;
        if (text.startsWith(".", at)) {
            long unit = MICROS_PER_SECOND;
            for (at++; at < text.length() && Character.isDigit(text.charAt(at)); at++) {
                unit /= 10;
                micros += unit * (text.charAt(at) - '0');
            }
        }
        return micros;
    }

    private static int number(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
