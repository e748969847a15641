package io.streamhouse.sql.temporal;

import io.streamhouse.sql.syntax.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The times that a clause asks for.
 *
 * @param times each as a query that selects it: none, one, or the first and the last
 */
public record Period(Kind kind, List<Statement.Query> times) {
    static final String SELECT = "SELECT ";

    /** Of a table that is named with a suffix and no clause. */
    public static final Period ALL = new Period(Kind.ALL, List.of());

    /** A literal with a zone. DuckDB drops the zone of a TIMESTAMP, and takes none after minutes alone. */
    private static final Pattern ZONED = Pattern.compile(
            "(?i)^(?<open>[(\\s]*+)(?:TIMESTAMP(?:TZ|\\s++WITH\\s++TIME\\s++ZONE)?+\\s*+)?+"
                    + "'(?<minutes>[-\\d]++[T ]\\d\\d?:\\d\\d)(?<seconds>:[\\d.]++)?+\\s*+(?:(?<offset>Z|[-+][\\d:]++)|(?<name>[A-Z][-+/\\w]*+))\\s*+'(?!'|\\s*+::)");

    /** How the clause is written. */
    public enum Kind {
        AS_OF,
        /** Both times are included. */
        BETWEEN,
        /** The last time is not included. */
        FROM_TO,
        ALL
    }

    /** One of the times, ready to be put into a query. */
    public String expression(int index) {
        String text = times.get(index).text().substring(SELECT.length());
        Matcher zoned = ZONED.matcher(text);
        if (zoned.lookingAt()) {
            String offset = zoned.group("offset");
            text = zoned.group("open") + "TIMESTAMPTZ '"
                    + zoned.group("minutes").toUpperCase(Locale.ROOT)
                    + Objects.requireNonNullElse(zoned.group("seconds"), ":00")
                    + (offset == null ? " " + zoned.group("name") : offset.toUpperCase(Locale.ROOT))
                    + "'" + text.substring(zoned.end());
        }
        return "(" + text + ")";
    }
}
