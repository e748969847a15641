package io.streamhouse.e2e;

import java.math.BigDecimal;
import java.time.LocalTime;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One notation for values that clients print in different ways. Different values of one column keep different ones. */
final class Notation {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
    private static final Pattern TIME =
            Pattern.compile("(?:(\\d{4}-\\d\\d-\\d\\d)[ T])?(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?)(Z|\\+00| UTC)?");

    private Notation() {}

    static List<List<String>> of(List<List<String>> rows) {
        return rows.stream().map(row -> row.stream().map(Notation::of).toList()).toList();
    }

    private static String of(String value) {
        if (value == null) {
            return null;
        }
        if (value.startsWith("\\x")) {
            return of(value.substring(2));
        }
        if (NUMBER.matcher(value).matches()) {
            BigDecimal number = new BigDecimal(value).stripTrailingZeros();
            return number.signum() == 0 && value.startsWith("-") ? "-0" : number.toString();
        }
        Matcher time = TIME.matcher(value);
        if (time.matches()) {
            return (time.group(1) == null ? "" : time.group(1) + " ") + LocalTime.parse(time.group(2));
        }
        return switch (value) {
            case "t", "TRUE" -> "true";
            case "f", "FALSE" -> "false";
            default -> value;
        };
    }
}
