package io.streamhouse.catalog;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as users write them: {@code 512MB}, {@code 10GB}. A kilobyte is 1,024 bytes, as in Postgres. */
public final class Sizes {
    private static final Pattern FORM = Pattern.compile("(\\d{1,6})\\s*([KMGT])i?B", Pattern.CASE_INSENSITIVE);

    private Sizes() {}

    /** Parses the value of the named option or setting into bytes. */
    public static long parse(String name, String text) {
        Matcher matcher = FORM.matcher(text.strip());
        if (!matcher.matches() || Long.parseLong(matcher.group(1)) == 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    name + " = '" + text + "' is not a size",
                    "Write a whole number above 0 and a unit, such as '512MB' or '10GB'.");
        }
        return Long.parseLong(matcher.group(1))
                << (10 * ("KMGT".indexOf(matcher.group(2).toUpperCase(Locale.ROOT)) + 1));
    }
}
