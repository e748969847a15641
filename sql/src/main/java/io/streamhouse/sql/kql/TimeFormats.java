package io.streamhouse.sql.kql;

import io.streamhouse.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code format_datetime} and {@code format_timespan}. */
final class TimeFormats {
    private static final Pattern ELEMENT = Pattern.compile("([a-zA-Z])\\1*+|.", Pattern.DOTALL);
    private static final String DELIMITERS = " /-:,._[]";

    private TimeFormats() {}

    static Value format(Type type, List<Value> arguments) {
        List<String> parts = new ArrayList<>(List.of("''"));
        Matcher element = ELEMENT.matcher(arguments.get(1).literalText("a format"));
        while (element.find()) {
            parts.add(part(type, element.group()));
        }
        return Value.of(
                Type.STRING,
                "CASE WHEN $1 IS NULL THEN '' ELSE concat(" + String.join(", ", parts) + ") END",
                Conversions.require(type, arguments.get(0)));
    }

    private static String part(Type type, String element) {
        if (DELIMITERS.contains(element)) {
            return SqlText.string(element);
        }
        boolean span = type == Type.TIMESPAN;
        int width = element.length();
        if (element.matches("f{1,7}|F{1,7}")) {
            String digits = "left(printf('%07d', " + (span ? "abs($1) % 10000000" : "microsecond($1) % 1000000 * 10")
                    + "), " + width + ")";
            return element.startsWith("f") ? digits : "rtrim(" + digits + ", '0')";
        }
        if (!span && element.equals("tt")) {
            return "strftime($1, '%p')";
        }
        if (!element.matches(span ? "d{1,8}|hh?|HH?|mm?|ss?" : "dd?|hh?|HH?|mm?|ss?|MM?|yy?|yyyy")) {
            throw Problem.unsupported("the format element " + Problem.shown(element));
        }
        String number =
                switch (element.charAt(0)) {
                    case 'd' -> span ? "abs($1) // 864000000000" : "day($1)";
                    case 'h' -> span ? "abs($1) // 36000000000 % 24" : "(hour($1) + 11) % 12 + 1";
                    case 'H' -> span ? "abs($1) // 36000000000 % 24" : "hour($1)";
                    case 'm' -> span ? "abs($1) // 600000000 % 60" : "minute($1)";
                    case 's' -> span ? "abs($1) // 10000000 % 60" : "second($1)";
                    case 'M' -> "month($1)";
                    default -> width == 4 ? "year($1)" : "year($1) % 100";
                };
        return "printf('%0" + width + "d', " + number + ")";
    }
}
