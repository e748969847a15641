package io.streamhouse.server.postgres;

import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** An interval in the three parts that Postgres keeps. */
record Interval(int months, int days, long micros) {
    /** From ISO 8601. */
    static Interval parse(String iso) {
        int split = iso.contains("T") ? iso.indexOf('T') : iso.length();
        Period dates = split == 1 ? Period.ZERO : Period.parse(iso.substring(0, split));
        Duration time = split == iso.length() ? Duration.ZERO : Duration.parse("P" + iso.substring(split));
        return new Interval(
                (int) dates.toTotalMonths(),
                (int) dates.get(ChronoUnit.DAYS),
                time.getSeconds() * 1_000_000 + time.getNano() / 1_000);
    }

    /** In the style that Postgres calls its own, where a part after a negative one always has a sign. */
    String text() {
        StringJoiner parts = new StringJoiner(" ");
        int[] amounts = {months / 12, months % 12, days};
        List<String> units = List.of(" year", " mon", " day");
        boolean afterNegative = false;
        for (int unit = 0; unit < amounts.length; unit++) {
            int amount = amounts[unit];
            if (amount != 0) {
                parts.add(
                        (afterNegative && amount > 0 ? "+" : "") + amount + units.get(unit) + (amount == 1 ? "" : "s"));
                afterNegative = amount < 0;
            }
        }
        if (micros != 0 || parts.length() == 0) {
            long seconds = Math.abs(micros / 1_000_000);
            String clock = String.format(
                    Locale.ROOT,
                    "%02d:%02d:%02d.%06d",
                    seconds / 3600,
                    seconds / 60 % 60,
                    seconds % 60,
                    Math.abs(micros % 1_000_000));
            parts.add((micros < 0 ? "-" : afterNegative ? "+" : "") + clock.replaceFirst("\\.0+$|(\\.\\d*?)0+$", "$1"));
        }
        return parts.toString();
    }
}
