package io.streamhouse.sql.temporal;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.sql.syntax.Token.Kind;
import io.streamhouse.sql.syntax.Tokens;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds where the expression for a time ends, which may be at an alias with no AS. Whether it is valid is DuckDB's to say. */
public final class TimeExpression {
    /** The words that can follow a table or a join's condition. None of them is an alias, or starts a time. */
    static final Set<String> FOLLOWERS =
            Tokens.words("JOIN INNER LEFT RIGHT FULL CROSS NATURAL ASOF POSITIONAL SEMI ANTI ON"
                    + " USING WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH UNION EXCEPT INTERSECT SELECT FROM FOR"
                    + " TABLESAMPLE PIVOT UNPIVOT");

    private static final Set<String> OPERATORS = Tokens.words("+ - * / % | >");
    private static final Set<String> TYPES =
            Tokens.words("DATE DATETIME TIMESTAMP TIMESTAMPTZ TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_US TIMESTAMP_NS");
    private static final Pattern UNIT = Pattern.compile(
            "(?i)(year|quarter|month|week|day|hour|minute|(milli|micro)?second|decade)s?|centur(y|ies)|millenni(um|a)");
    private static final Pattern REST_OF_NUMBER = Pattern.compile("[_eE][0-9_]+");
    private static final Set<String> CLOCKS = Tokens.words("CURRENT_TIMESTAMP CURRENT_DATE LOCALTIMESTAMP");

    private TimeExpression() {}

    /** Whether the parsed expression is the same for every row. */
    public static boolean isConstant(JsonNode expression) {
        JsonNode names = expression.path("column_names");
        return !expression.path("class").asText().equals("STAR")
                && (names.isEmpty()
                        || (names.size() == 1
                                && CLOCKS.contains(names.get(0).asText().toUpperCase(Locale.ROOT))))
                && expression.valueStream().allMatch(TimeExpression::isConstant);
    }

    static boolean startsAt(Tokens tokens, int index) {
        return switch (tokens.get(index).kind()) {
            case WORD -> !tokens.isOneOf(index, FOLLOWERS) && !tokens.isOneOf(index, Set.of("AS", "AND", "TO"));
            case STRING, NUMBER, QUOTED_NAME -> true;
            case SYMBOL -> tokens.is(index, "(");
            case UNTERMINATED, END -> false;
        };
    }

    /** The token after the expression that starts at the given one. */
    static int end(Tokens tokens, int start) {
        int at = operand(tokens, start);
        while (true) {
            if (tokens.is(at, ":", ":")) {
                at = type(tokens, at + 2);
            } else if (tokens.is(at, "[")) {
                at = tokens.skip(at);
            } else if (tokens.is(at, ".")) {
                at = call(tokens, at + 2);
            } else if (tokens.is(at, "AT", "TIME", "ZONE")) {
                at = operand(tokens, at + 3);
            } else if (tokens.isOneOf(at, OPERATORS)) {
                at = operand(tokens, tokens.find(at, index -> !tokens.isOneOf(index, OPERATORS)));
            } else {
                return Math.min(at, tokens.size());
            }
        }
    }

    private static int operand(Tokens tokens, int at) {
        if (tokens.is(at, "CASE")) {
            return endOfCase(tokens, at);
        }
        if (tokens.is(at, "INTERVAL")) {
            int after = value(tokens, at + 1);
            return isWord(tokens, after, UNIT) ? after + 1 : after;
        }
        if (tokens.isOneOf(at, TYPES) && tokens.get(type(tokens, at)).kind() == Kind.STRING) {
            return type(tokens, at) + 1;
        }
        return tokens.isName(at) ? call(tokens, at + 1) : value(tokens, at);
    }

    /** The token after the END that belongs to this CASE. */
    static int endOfCase(Tokens tokens, int start) {
        int depth = 0;
        int at = start;
        do {
            depth += tokens.is(at, "CASE") ? 1 : tokens.is(at, "END") ? -1 : 0;
            at = tokens.skip(at);
        } while (depth > 0 && !tokens.closes(at));
        return at;
    }

    private static int value(Tokens tokens, int at) {
        boolean split = tokens.get(at).kind() == Kind.NUMBER
                && tokens.get(at).end() == tokens.get(at + 1).start()
                && isWord(tokens, at + 1, REST_OF_NUMBER);
        return split ? at + 2 : tokens.skip(at);
    }

    private static int call(Tokens tokens, int afterName) {
        return tokens.is(afterName, "(") ? tokens.skip(afterName) : afterName;
    }

    private static int type(Tokens tokens, int at) {
        int after = call(tokens, at + 1);
        return tokens.is(after, "WITH", "TIME", "ZONE") || tokens.is(after, "WITHOUT", "TIME", "ZONE")
                ? after + 3
                : after;
    }

    private static boolean isWord(Tokens tokens, int at, Pattern pattern) {
        return tokens.get(at).kind() == Kind.WORD
                && pattern.matcher(tokens.get(at).value()).matches();
    }
}
