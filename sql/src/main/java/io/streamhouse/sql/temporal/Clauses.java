package io.streamhouse.sql.temporal;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.syntax.Tokens;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The temporal clauses of one query, lifted out of its text so that DuckDB can parse the rest. */
public final class Clauses {
    private static final int MAX_CLAUSES = 100;
    private static final Pattern MAY_HAVE_ONE = Pattern.compile("(?i)of\\b|system_time");
    private static final Set<String> QUERY_STARTS = Tokens.words("SELECT WITH FROM VALUES TABLE PIVOT UNPIVOT (");
    private static final Set<String> LATER_PARTS =
            Tokens.words("SELECT WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH");
    private static final Set<String> SET_OPERATORS = Tokens.words("UNION EXCEPT INTERSECT");

    static final String TABLE_HINT = "Write table FOR SYSTEM_TIME AS OF time [AS alias]."
            + " For a range, write FOR SYSTEM_TIME BETWEEN time AND time, FROM time TO time, or ALL.";
    static final String QUERY_HINT = "AS OF ends a query, or one in brackets, and applies to all its tables."
            + " For one table, write table FOR SYSTEM_TIME AS OF time.";

    /** One clause, and the characters of the query from {@code start} up to {@code end} in which its tables are named. */
    record Clause(Period period, int start, int end) {}

    private final Statement.Query query;
    private final Tokens tokens;
    private final List<Clause> ofTables = new ArrayList<>();
    private final List<Clause> ofQueries = new ArrayList<>();
    private final BitSet lifted = new BitSet();

    private Clauses(Statement.Query query, Tokens tokens) {
        this.query = query;
        this.tokens = tokens;
    }

    /** Fails with {@code SYNTAX_ERROR} if one is malformed. */
    public static Clauses of(Statement.Query query) {
        Clauses clauses =
                new Clauses(query, new Tokens(MAY_HAVE_ONE.matcher(query.text()).find() ? query.text() : ""));
        for (int at = 0; at < clauses.tokens.size(); ) {
            at = clauses.lift(at);
        }
        return clauses;
    }

    public boolean isEmpty() {
        return lifted.isEmpty();
    }

    /** The query with its clauses. */
    public String written() {
        return query.text();
    }

    /** The query with spaces for its clauses and comments, so that all else keeps its place. */
    public Statement.Query plain() {
        if (isEmpty()) {
            return query;
        }
        StringBuilder text = new StringBuilder();
        for (int index = lifted.nextClearBit(0); index < tokens.size(); index = lifted.nextClearBit(index + 1)) {
            while (text.length() < tokens.get(index).start()) {
                text.append(query.text().charAt(text.length()) == '\n' ? '\n' : ' ');
            }
            text.append(tokens.text(index, index + 1));
        }
        return new Statement.Query(text.toString(), query.line(), query.column());
    }

    /** Each stands after its table: {@code start} and {@code end} are those of the clause itself. */
    List<Clause> ofTables() {
        return ofTables;
    }

    List<Clause> ofQueries() {
        return ofQueries;
    }

    StreamhouseException error(int character, String problem, String hint) {
        return query.syntaxErrorAt(character, problem, hint);
    }

    private int lift(int at) {
        int end;
        if (tokens.is(at, "FOR", "SYSTEM_TIME")) {
            end = liftOfTable(at);
        } else if (tokens.is(at, "AS", "OF") && TimeExpression.startsAt(tokens, at + 2)) {
            end = liftOfQuery(at);
        } else {
            return at + 1;
        }
        if (ofTables.size() + ofQueries.size() > MAX_CLAUSES) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The query has more than " + MAX_CLAUSES + " temporal clauses",
                    "List the times in VALUES, and join the table FOR SYSTEM_TIME AS OF their column.");
        }
        lifted.set(at, end);
        return end;
    }

    private int liftOfTable(int start) {
        List<Statement.Query> times = new ArrayList<>();
        int at = start + 2;
        Period.Kind kind;
        if (tokens.is(at, "AS", "OF")) {
            kind = Period.Kind.AS_OF;
            at = time(at + 2, times);
        } else if (tokens.is(at, "BETWEEN") || tokens.is(at, "FROM")) {
            kind = tokens.is(at, "FROM") ? Period.Kind.FROM_TO : Period.Kind.BETWEEN;
            String separator = kind == Period.Kind.FROM_TO ? "TO" : "AND";
            at = time(at + 1, times);
            if (!tokens.is(at, separator)) {
                throw error(tokens.get(at).start(), "expected " + separator, TABLE_HINT);
            }
            at = time(at + 1, times);
        } else if (tokens.is(at, "ALL")) {
            kind = Period.Kind.ALL;
            at++;
        } else {
            throw error(tokens.get(at).start(), "expected AS OF, BETWEEN, FROM or ALL", TABLE_HINT);
        }
        ofTables.add(new Clause(
                new Period(kind, List.copyOf(times)),
                tokens.get(start).start(),
                tokens.get(at - 1).end()));
        return at;
    }

    private int liftOfQuery(int start) {
        List<Statement.Query> times = new ArrayList<>();
        int end = time(start + 2, times);
        int open = tokens.parent(start);
        int last = tokens.find(end, index -> tokens.isOneOf(index, SET_OPERATORS));
        int from = tokens.get(open + 1).start();
        if (!tokens.isOneOf(open + 1, QUERY_STARTS)
                || !tokens.closes(last)
                || (end != last && !tokens.isOneOf(end, LATER_PARTS))
                || ofQueries.stream().anyMatch(other -> other.start() == from)) {
            throw error(tokens.get(start).start(), "it is not clear which tables AS OF is meant for", QUERY_HINT);
        }
        ofQueries.add(new Clause(
                new Period(Period.Kind.AS_OF, List.copyOf(times)),
                from,
                tokens.get(last).start()));
        return end;
    }

    private int time(int start, List<Statement.Query> times) {
        int place = tokens.get(start).start();
        if (!TimeExpression.startsAt(tokens, start)) {
            throw error(place, "expected a time", TABLE_HINT);
        }
        int end = TimeExpression.end(tokens, start);
        if (IntStream.range(start, end).anyMatch(index -> tokens.is(index, "SELECT"))) {
            throw subqueryAsTime();
        }
        times.add(query.part(Period.SELECT, place, tokens.get(end - 1).end()));
        return end;
    }

    /** The error for a time that has a query in it. */
    public static StreamhouseException subqueryAsTime() {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                "A subquery is not supported in the time of a temporal clause",
                "Put it first in FROM: FROM (SELECT ... AS t) AS m, table FOR SYSTEM_TIME AS OF m.t.");
    }
}
