package io.streamhouse.server.cli;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers as people read them. */
final class Figures {
    private Figures() {}

    static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    static String rows(long count) {
        return count(count) + (count == 1 ? " row" : " rows");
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

    /** A row of {@code sys.freshness} as its lag against its SLA. */
    static String lag(@Nullable Row freshness) {
        if (freshness == null || freshness.text("lag_ms").isEmpty()) {
            return "";
        }
        return millis(freshness.number("lag_ms")) + " / " + millis(freshness.number("sla_ms"))
                + (freshness.text("met").equals("false") ? " MISSED" : "");
    }

    private static String scaled(double value, String unit) {
        return String.format(Locale.ROOT, "%.1f", value).replaceFirst("\\.0$", "") + " " + unit;
    }
}
