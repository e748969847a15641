package io.streamhouse.sql.function;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.Tokens;
import io.streamhouse.sql.syntax.Tokens.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the calls of some functions in a query or an expression, and replaces them. */
public final class Calls {
    static final int LONGEST_TEXT = 4 << 20;
    private static final int MOST_NESTING = 64;

    /** In these a name before a bracket is a table's, an alias or a pattern's variable. */
    private static final Set<String> NAMING = Tokens.words("FROM JOIN WITH PATTERN");

    private static final Set<String> COMPUTING =
            Tokens.words("SELECT WHERE ON BY HAVING QUALIFY LIMIT OFFSET VALUES MEASURES DEFINE USING");
    private static final Set<String> BEFORE_ITEM = Tokens.words("SELECT DISTINCT ALL ,");
    private static final Set<String> AFTER_ITEM = Tokens.words(", FROM WHERE GROUP ORDER LIMIT UNION EXCEPT INTERSECT");

    /** Makes what stands for a call, from the texts of its arguments. */
    public interface Callee {
        String call(List<String> arguments);
    }

    private final Tokens tokens;
    private final Dialect dialect;
    private final Function<TableReference, @Nullable Callee> functions;
    private final int nesting;

    /** For each open bracket, and -1, the keyword of the clause that has been reached within it. */
    private final Map<Integer, Integer> clauses = new HashMap<>();

    private Calls(String text, Dialect dialect, Function<TableReference, @Nullable Callee> functions, int nesting) {
        this.tokens = new Tokens(text, dialect);
        this.dialect = dialect;
        this.functions = functions;
        this.nesting = nesting;
    }

    /** A name for which there is no callee is left to the engine. */
    public static String replace(String text, Dialect dialect, Function<TableReference, @Nullable Callee> functions) {
        return new Calls(text, dialect, functions, 0).replaced();
    }

    private String replaced() {
        Map<Span, String> replacements = new HashMap<>();
        long length = 0;
        for (int at = 0; at < tokens.size(); at++) {
            noteClause(at);
            boolean qualified = tokens.is(at + 1, ".") && tokens.isName(at + 2);
            int open = qualified ? at + 3 : at + 1;
            if (!tokens.isName(at) || !tokens.is(open, "(") || tokens.is(at - 1, ".") || !computes(at)) {
                continue;
            }
            String name = tokens.get(open - 1).value();
            Callee callee = functions.apply(
                    new TableReference(qualified ? tokens.get(at).value() : null, name));
            int end = tokens.skip(open);
            if (callee != null && tokens.is(end - 1, ")")) {
                String call = callee.call(arguments(open + 1, end - 1));
                length += call.length();
                requireShort(length);
                replacements.put(new Span(at, end), isItem(at, end) ? call + " AS " + dialect.name(name) + " " : call);
                at = end - 1;
            }
        }
        return tokens.replacing(replacements);
    }

    private List<String> arguments(int from, int to) {
        if (nesting >= MOST_NESTING) {
            throw tooLarge("Calls of functions nest more than " + MOST_NESTING + " deep");
        }
        return tokens.split(from, to).stream()
                .map(span -> span.from() == span.to()
                        ? ""
                        : new Calls(tokens.text(span), dialect, functions, nesting + 1).replaced())
                .toList();
    }

    private void noteClause(int at) {
        int bracket = tokens.parent(at);
        boolean first = at == bracket + 1;
        // FROM and WITH also stand inside expressions and types.
        boolean starts = tokens.is(at, "FROM")
                ? first
                        || (clauses.containsKey(bracket)
                                && !tokens.is(at - 2, "IS", "DISTINCT")
                                && !tokens.is(at - 2, "NOT", "DISTINCT"))
                : tokens.is(at, "WITH") ? first : tokens.isOneOf(at, NAMING) || tokens.isOneOf(at, COMPUTING);
        if (starts) {
            clauses.put(bracket, at);
        }
    }

    private boolean computes(int at) {
        int bracket = tokens.parent(at);
        if (bracket > 0 && tokens.is(bracket - 1, "PATTERN")) {
            return false;
        }
        Integer clause = clauses.get(bracket);
        return clause == null || tokens.isOneOf(clause, COMPUTING) || tokens.is(at - 2, "AS", "OF");
    }

    /** Whether the call is a whole column of a result, which is then named for the function. */
    private boolean isItem(int from, int to) {
        Integer clause = clauses.get(tokens.parent(from));
        return clause != null
                && tokens.is(clause, "SELECT")
                && tokens.isOneOf(from - 1, BEFORE_ITEM)
                && (tokens.closes(to) || tokens.isOneOf(to, AFTER_ITEM));
    }

    static void requireShort(long length) {
        if (length > LONGEST_TEXT) {
            throw tooLarge("With its functions' bodies the statement has more than " + LONGEST_TEXT + " characters");
        }
    }

    private static StreamhouseException tooLarge(String message) {
        return new StreamhouseException(
                ErrorCode.REQUEST_TOO_LARGE,
                message,
                "Compute the inner calls in a subquery, and pass on its columns.");
    }
}
