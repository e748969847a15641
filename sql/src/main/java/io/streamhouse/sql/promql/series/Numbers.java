package io.streamhouse.sql.promql.series;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers and durations as Prometheus writes them. */
public final class Numbers {
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d++(\\.\\d*+)?|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern INFINITE = Pattern.compile("(?i)[+-]?inf(inity)?");
    private static final Pattern DURATION = Pattern.compile(
            "(?:(\\d++)y)?(?:(\\d++)w)?(?:(\\d++)d)?(?:(\\d++)h)?(?:(\\d++)m(?!s))?(?:(\\d++)s)?(?:(\\d++)ms)?");
    private static final long[] UNIT_MILLIS = {31_536_000_000L, 604_800_000, 86_400_000, 3_600_000, 60_000, 1_000, 1};

    private Numbers() {}

    /** With the fewest digits that read back as the value, and no exponent. */
    public static String plain(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
        }
        String text = NumberOutput.toString(value, true);
        if (text.indexOf('E') >= 0) {
            return new BigDecimal(text).stripTrailingZeros().toPlainString();
        }
        return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text;
    }

    /** As in a reply, where very small and very large values have an exponent. */
    public static String format(double value) {
        return format(value, 1e-6, 1e21);
    }

    /** As in the label of a quantile, which always has a point or an exponent. */
    public static String label(double value) {
        String text = format(value + 0.0, 1e-4, 1e21);
        return text.matches("-?\\d+") ? text + ".0" : text;
    }

    private static String format(double value, double smallestPlain, double firstTooLarge) {
        double size = Math.abs(value);
        if (!Double.isFinite(value) || size == 0 || (size >= smallestPlain && size < firstTooLarge)) {
            return plain(value);
        }
        String[] parts = NumberOutput.toString(value, true).split("E", 2);
        return parts[0].replaceFirst("\\.0$", "") + String.format(Locale.ROOT, "e%+03d", Integer.parseInt(parts[1]));
    }

    public static OptionalDouble parse(String text) {
        if (DECIMAL.matcher(text).matches()) {
            double value = Double.parseDouble(text);
            return Double.isFinite(value) ? OptionalDouble.of(value) : OptionalDouble.empty();
        }
        if (INFINITE.matcher(text).matches()) {
            return OptionalDouble.of(text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
        }
        return text.equalsIgnoreCase("nan") ? OptionalDouble.of(Double.NaN) : OptionalDouble.empty();
    }

    /** The seconds of a duration such as {@code 1h30m}. */
    public static OptionalDouble duration(String text) {
        Matcher parts = DURATION.matcher(text);
        if (text.isEmpty() || !parts.matches()) {
            return OptionalDouble.empty();
        }
        double millis = 0;
        for (int unit = 0; unit < UNIT_MILLIS.length; unit++) {
            String count = parts.group(unit + 1);
            millis += count == null ? 0 : Double.parseDouble(count) * UNIT_MILLIS[unit];
        }
        return OptionalDouble.of(millis / 1000);
    }
}
