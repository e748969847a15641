package io.streamhouse.server.load;

import java.math.BigDecimal;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number as people write it, read with one decimal mark.
 *
 * @param plain as programs write it
 * @param groups how many thousands separators it has
 * @param code whether it looks like a postcode, a phone number or a part number, which a number would spoil
 * @param currency its currency sign, or 0
 */
record NumberText(String plain, boolean exponent, int groups, boolean code, char currency) {
    private static final int LONGEST = 400;
    private static final int SHORTEST_PHONE_NUMBER = 9;
    private static final char MINUS = 0x2212;
    private static final char FULL_WIDTH_OFFSET = 0xFEE0;
    private static final Pattern SPECIAL = Pattern.compile("(?i)nan|[+-]?inf(?:inity)?");
    private static final Pattern WITH_POINT = pattern("\\.", ",");
    private static final Pattern WITH_COMMA = pattern(",", "\\.");

    /** Groups have three digits, or in India two before the last three. */
    private static Pattern pattern(String mark, String thousands) {
        return Pattern.compile("(?<sign>[+-]?)(?<before>\\p{Sc}?) ?(?<inner>-?)"
                + "(?<whole>[1-9]\\d{0,2}(?<separator>[" + thousands
                + " '\\u2019])(?:\\d{3}(?:\\k<separator>\\d{3})*+|(?<=,)(?:\\d\\d,)++\\d{3})|\\d*+)"
                + "(?:" + mark
                + "(?<fraction>\\d++))?(?<exponent>[eE][+-]?\\d{1,3})?(?<last>-?)(?: ?(?<after>\\p{Sc}))?");
    }

    /** Null if the text, which has been trimmed, is not a number. */
    static @Nullable NumberText read(String text, char mark) {
        if (text.isEmpty() || text.length() > LONGEST || Character.isLetter(text.charAt(0))) {
            return null;
        }
        int start = text.charAt(0) == '-' ? 1 : 0;
        int end = digitsEnd(text, start);
        if (end > start
                && (end == text.length()
                        || (text.charAt(end) == mark
                                && end + 1 < text.length()
                                && digitsEnd(text, end + 1) == text.length()))) {
            return new NumberText(
                    text.replace(',', '.'), false, 0, end > start + 1 && text.charAt(start) == '0', (char) 0);
        }
        return readDressed(ascii(text), mark);
    }

    /** NaN or an infinity, or null. */
    static @Nullable Double special(String text) {
        if (text.length() > "-infinity".length() || !SPECIAL.matcher(text).matches()) {
            return null;
        }
        return text.equalsIgnoreCase("nan")
                ? Double.NaN
                : text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }

    BigDecimal value() {
        return new BigDecimal(plain);
    }

    private static @Nullable NumberText readDressed(String text, char mark) {
        boolean bracketed = text.startsWith("(") && text.endsWith(")");
        Matcher parts = (mark == '.' ? WITH_POINT : WITH_COMMA)
                .matcher(bracketed ? text.substring(1, text.length() - 1) : text);
        if (!parts.matches()) {
            return null;
        }
        String signs = parts.group("sign") + parts.group("inner") + parts.group("last") + (bracketed ? "-" : "");
        String currency = parts.group("before") + Objects.requireNonNullElse(parts.group("after"), "");
        String written = parts.group("whole");
        String separator = parts.group("separator");
        String whole = separator == null ? written : written.replace(separator, "");
        String fraction = parts.group("fraction");
        String exponent = parts.group("exponent");
        if (signs.length() > 1 || currency.length() > 1 || (whole.isEmpty() && fraction == null)) {
            return null;
        }
        boolean code = (whole.length() > 1 && whole.startsWith("0"))
                || (fraction == null && signs.equals("+") && whole.length() >= SHORTEST_PHONE_NUMBER - 1)
                || (fraction == null
                        && exponent != null
                        && whole.length() > 1
                        && Character.isDigit(exponent.charAt(1)));
        return new NumberText(
                (signs.equals("-") ? "-" : "")
                        + (whole.isEmpty() ? "0" : whole)
                        + (fraction == null ? "" : "." + fraction)
                        + Objects.requireNonNullElse(exponent, ""),
                exponent != null,
                written.length() - whole.length(),
                code,
                currency.isEmpty() ? 0 : currency.charAt(0));
    }

    private static int digitsEnd(String text, int from) {
        int index = from;
        while (index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9') {
            index++;
        }
        return index;
    }

    /** With full-width characters, typographic minus signs and no-break spaces as their plain kin. */
    static String ascii(String text) {
        char[] plain = text.toCharArray();
        for (int index = 0; index < plain.length; index++) {
            char each = plain[index];
            if (each > FULL_WIDTH_OFFSET + ' ' && each <= FULL_WIDTH_OFFSET + '~') {
                plain[index] = (char) (each - FULL_WIDTH_OFFSET);
            } else if (each > '~') {
                plain[index] = each == MINUS ? '-' : Character.isSpaceChar(each) ? ' ' : each;
            }
        }
        return new String(plain).strip();
    }
}
