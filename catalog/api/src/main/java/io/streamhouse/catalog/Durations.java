package io.streamhouse.catalog;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write them: {@code 250ms}, {@code 5s}, {@code 1m}, {@code 1h}, {@code 90d}. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})\\s*(ms|s|m|min|h|d)", Pattern.CASE_INSENSITIVE);
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Durations() {}

    /** Parses the value of the named option or setting. */
    public static Duration parse(String name, String text) {
        Matcher matcher = FORM.matcher(text.strip());
        if (matcher.matches()) {
            ChronoUnit unit =
                    switch (matcher.group(2).toLowerCase(Locale.ROOT)) {
                        case "ms" -> ChronoUnit.MILLIS;
                        case "s" -> ChronoUnit.SECONDS;
                        case "h" -> ChronoUnit.HOURS;
                        case "d" -> ChronoUnit.DAYS;
                        default -> ChronoUnit.MINUTES;
                    };
            Duration duration = Duration.of(Long.parseLong(matcher.group(1)), unit);
            if (!duration.isZero() && duration.compareTo(LONGEST) <= 0) {
                return duration;
            }
        }
        throw new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                name + " = '" + text + "' is not a duration between 1 ms and 100 years",
                "Write a whole number and a unit, such as '250ms', '5s', '1m', '1h' or '90d'.");
    }

    /** The largest unit that spells the duration exactly. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        long[] sizes = {86_400_000, 3_600_000, 60_000, 1_000};
        for (int unit = 0; unit < sizes.length; unit++) {
            if (millis > 0 && millis % sizes[unit] == 0) {
                return Long.toString(millis / sizes[unit]) + "dhms".charAt(unit);
            }
        }
        return millis + "ms";
    }
}
