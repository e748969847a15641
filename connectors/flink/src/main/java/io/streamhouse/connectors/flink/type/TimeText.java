package io.streamhouse.connectors.flink.type;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time of day as text that sorts as the times do. Not by way of LocalTime, which has no 24:00:00. */
public final class TimeText {
    private static final Pattern FORM = Pattern.compile("(\\d\\d):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,6})?)");
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private TimeText() {}

    /** Without trailing zeros. */
    public static String format(long micros) {
        long seconds = micros / MICROS_PER_SECOND;
        String whole = String.format(Locale.ROOT, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
        BigDecimal fraction = BigDecimal.valueOf(micros % MICROS_PER_SECOND, FlinkTypes.MICROSECOND_DIGITS);
        return whole + fraction.stripTrailingZeros().toPlainString().substring(1);
    }

    /** Throws {@link IllegalArgumentException} for any other text. */
    public static long parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (parts.matches()) {
            long minutes = Long.parseLong(parts.group(1)) * 60 + Long.parseLong(parts.group(2));
            long micros = minutes * 60 * MICROS_PER_SECOND
                    + new BigDecimal(parts.group(3))
                            .movePointRight(FlinkTypes.MICROSECOND_DIGITS)
                            .longValueExact();
            if (micros <= MICROS_PER_DAY) {
                return micros;
            }
        }
        throw new IllegalArgumentException("it is not a time of day such as 09:30:00.000125");
    }
}
