package io.streamhouse.e2e.random;

import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives a value one spelling, whether it comes as the source's text or as Streamhouse's JSON. It uses no product code. */
enum Form {
    TEXT,
    BOOLEAN,
    NUMBER,
    SINGLE,
    DOUBLE,
    BYTES,
    MOMENT;

    private static final Pattern DATE_AND_TIME = Pattern.compile(
            "(?:([+-]?\\d+)(-\\d\\d-\\d\\d))?[ T]?(\\d\\d:\\d\\d:\\d\\d)?(?:\\.(\\d*?)0*)?(?:Z|\\+00)?( BC)?");

    String spell(String text) {
        // Adding zero drops the sign of a zero, which the test's JSON reader has lost. VERIFY compares that.
        return switch (this) {
            case TEXT -> text;
            case BOOLEAN -> text.substring(0, 1);
            case NUMBER ->
                text.matches("NaN|-?Infinity")
                        ? text
                        : new BigDecimal(text).stripTrailingZeros().toPlainString();
            case SINGLE -> Float.toString(Float.parseFloat(text) + 0f);
            case DOUBLE -> Double.toString(Double.parseDouble(text) + 0d);
            case BYTES ->
                HexFormat.of()
                        .formatHex(
                                text.startsWith("\\x")
                                        ? HexFormat.of().parseHex(text.substring(2))
                                        : Base64.getDecoder().decode(text));
            case MOMENT -> moment(text);
        };
    }

    private static String moment(String text) {
        Matcher parts = DATE_AND_TIME.matcher(text);
        if (!parts.matches()) {
            return text;
        }
        String date = "";
        if (parts.group(1) != null) {
            int year = Integer.parseInt(parts.group(1));
            date = (parts.group(5) == null ? year : 1 - year) + parts.group(2);
        }
        return date + " " + Objects.toString(parts.group(3), "") + "." + Objects.toString(parts.group(4), "");
    }
}
