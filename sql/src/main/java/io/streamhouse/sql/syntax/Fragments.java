package io.streamhouse.sql.syntax;

import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** Lifts expressions and queries out of a statement. Each has its brackets paired, so it can be put inside another query. */
final class Fragments {
    private static final String OPENING = "([{";
    private static final String CLOSING = ")]}";

    private final Cursor cursor;
    private final String script;

    Fragments(Cursor cursor, String script) {
        this.cursor = cursor;
        this.script = script;
    }

    /** Up to a comma, or one of the words. */
    Expression expression(String... ends) {
        return Expression.of(
                text("a value", () -> cursor.sees(",") || Arrays.stream(ends).anyMatch(cursor::sees)));
    }

    String query(BooleanSupplier ended) {
        if (Parser.QUERY_STARTS.stream().noneMatch(cursor::sees)) {
            throw cursor.expected("a query");
        }
        return text("a query", ended);
    }

    /** Up to one of the words. */
    String until(String what, String... ends) {
        return text(what, () -> Arrays.stream(ends).anyMatch(cursor::sees));
    }

    /** Up to the end of the statement, of the brackets around it, or where {@code ended} says outside any brackets. */
    String text(String what, BooleanSupplier ended) {
        int start = cursor.peek().start();
        int end = start;
        int depth = 0;
        Token previous = cursor.peek();
        while (!cursor.atStatementEnd()) {
            boolean ends = !(end > start && goesOnFrom(previous)) && ended.getAsBoolean();
            if (depth == 0 && (isOneOf(CLOSING) || ends)) {
                break;
            }
            depth += isOneOf(OPENING) ? 1 : isOneOf(CLOSING) ? -1 : 0;
            previous = cursor.take();
            end = previous.end();
        }
        if (end == start || depth > 0) {
            throw cursor.expected(depth > 0 ? "a closing bracket" : what);
        }
        return script.substring(start, end);
    }

    /** A word after a dot is a name, and neither IS DISTINCT FROM nor FOR SYSTEM_TIME AS OF ends anything. */
    private boolean goesOnFrom(Token previous) {
        return (previous.is(".")
                        && cursor.peek().kind() == Token.Kind.WORD
                        && cursor.peek().start() == previous.end())
                || (previous.is("DISTINCT") && cursor.sees("FROM"))
                || (previous.is("SYSTEM_TIME") && cursor.sees("AS"));
    }

    private boolean isOneOf(String symbols) {
        return cursor.peek().kind() == Token.Kind.SYMBOL
                && symbols.contains(cursor.peek().value());
    }
}
