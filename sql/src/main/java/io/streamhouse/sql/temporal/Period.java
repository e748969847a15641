package io.streamhouse.sql.temporal;

import io.streamhouse.sql.syntax.Statement;
import java.util.List;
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

    /** As a TIMESTAMP, such a literal would lose an offset that it has. Without one, the two types mean the same. */
    private static final Pattern LITERAL = Pattern.compile("(?i)^TIMESTAMP(?=\\s*+'[^']*+'\\s*+([-+]|$))");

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
        return "("
                + LITERAL.matcher(times.get(index).text().substring(SELECT.length()))
                        .replaceFirst("TIMESTAMPTZ") + ")";
    }
}
