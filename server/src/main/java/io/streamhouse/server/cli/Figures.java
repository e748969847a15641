package io.streamhouse.server.cli;

import java.util.Locale;

/** Numbers as people read them. */
final class Figures {
    private Figures() {}

    static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    static String millis(long millis) {
        if (millis < 1_000) {
            return millis + " ms";
        }
        if (millis < 120_000) {
            return scaled(millis / 1e3, "s");
        }
        return millis < 3_600_000 ? scaled(millis / 60e3, "min") : scaled(millis / 3_600e3, "h");
    }

    static String bytes(long bytes) {
        int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        return power == 0
                ? bytes + " B"
                : scaled((double) bytes / (1L << (10 * power)), "KMGT".charAt(power - 1) + "iB");
    }

    private static String scaled(double value, String unit) {
        return String.format(Locale.ROOT, "%.1f", value).replaceFirst("\\.0$", "") + " " + unit;
    }
}
