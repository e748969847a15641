package io.streamhouse.sql.temporal;

import io.streamhouse.sql.syntax.Statement;
import java.util.List;

/**
 * The times that a clause asks for.
 *
 * @param times each as a query that selects it: none, one, or the first and the last
 */
public record Period(Kind kind, List<Statement.Query> times) {
    static final String SELECT = "SELECT ";

    /** Of a table that is named with a suffix and no clause. */
    public static final Period ALL = new Period(Kind.ALL, List.of());

    /** How the clause is written. */
    public enum Kind {
        AS_OF,
        /** Both times are included. */
        BETWEEN,
        /** The last time is not included. */
        FROM_TO,
        ALL
    }

    /** One of the times, as it was written. */
    public String expression(int index) {
        return "(" + times.get(index).text().substring(SELECT.length()) + ")";
    }
}
