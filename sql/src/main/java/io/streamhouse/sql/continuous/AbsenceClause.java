package io.streamhouse.sql.continuous;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.Token;
import io.streamhouse.sql.syntax.Tokens;
import io.streamhouse.sql.syntax.Tokens.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * {@code input MATCH_RECOGNIZE (... PATTERN (...) [WITHIN ...] NOT FOLLOWED BY variable WITHIN INTERVAL 'n' unit DEFINE ...)},
 * taken apart into queries that Flink's dialect has.
 */
public final class AbsenceClause {
    private static final Map<String, String> UNITS = Map.of("SECOND", "s", "MINUTE", "m", "HOUR", "h", "DAY", "d");

    private final Tokens tokens;
    private final int keyword;
    private final int not;
    private final int inputStart;
    private final int order;
    private final int define;
    private final int close;

    private AbsenceClause(Tokens tokens, int not) {
        this.tokens = tokens;
        this.not = not;
        keyword = tokens.parent(not) - 1;
        require(tokens.is(keyword, "MATCH_RECOGNIZE", "("), "NOT FOLLOWED BY belongs in MATCH_RECOGNIZE");
        inputStart = startOfInput();
        order = clause("ORDER", "BY");
        define = clause("DEFINE");
        close = tokens.skip(keyword + 1) - 1;
        require(clause("PATTERN") < not, "NOT FOLLOWED BY comes after the PATTERN");
        require(
                tokens.isName(not + 3)
                        && tokens.is(not + 4, "WITHIN", "INTERVAL")
                        && tokens.get(not + 6).kind() == Token.Kind.STRING
                        && not + 8 == define,
                "NOT FOLLOWED BY takes one variable and one interval, and stands just before DEFINE");
        int afterOrder = tokens.is(order + 3, "ASC") ? order + 4 : order + 3;
        require(
                order < not && tokens.isName(order + 2) && tokens.isName(afterOrder) && !tokens.is(afterOrder, "DESC"),
                "A pattern with NOT FOLLOWED BY is ordered by its event time alone");
        require(
                IntStream.range(clause("PATTERN") + 1, not).noneMatch(this::isVariable),
                "The variable " + variable() + " cannot be both in the PATTERN and absent");
    }

    /** The first in the text, whose input has none. */
    public static Optional<AbsenceClause> first(String query) {
        Tokens tokens = new Tokens(query, Dialect.FLINK);
        return IntStream.range(0, tokens.size())
                .filter(at -> tokens.is(at, "NOT", "FOLLOWED", "BY"))
                .mapToObj(at -> new AbsenceClause(tokens, at))
                .findFirst();
    }

    private int startOfInput() {
        if (tokens.is(keyword - 1, ")")) {
            return tokens.parent(keyword - 1);
        }
        int start = keyword - 1;
        while (tokens.is(start - 1, ".")) {
            start -= 2;
        }
        require(
                tokens.isName(start) && tokens.isOneOf(start - 1, Tokens.words("FROM JOIN ,")),
                "MATCH_RECOGNIZE follows a table or a subquery, without an alias");
        return start;
    }

    private int clause(String... words) {
        return tokens.find(keyword + 2, at -> tokens.is(at, words));
    }

    /** All that the pattern is sought in, with the WITH queries before it. Its time is named, since a star may leave it out. */
    public String input() {
        int usable = 0;
        if (tokens.is(0, "WITH")) {
            for (Span each : tokens.split(1, tokens.find(0, at -> tokens.is(at, "SELECT")))) {
                usable = each.to() <= inputStart ? each.to() : usable;
            }
        }
        return (usable == 0 ? "" : tokens.text(0, usable) + " ") + "SELECT *, " + tokens.text(order + 2, order + 3)
                + " FROM " + tokens.text(inputStart, keyword);
    }

    /** Every name in the clause that may be a column of the input. */
    public Set<String> names() {
        return IntStream.range(keyword + 2, close)
                .filter(at -> tokens.isName(at) && !(tokens.is(at - 1, "AS") && at < not))
                .mapToObj(at -> tokens.get(at).value())
                .collect(Collectors.toSet());
    }

    public List<String> partition() {
        if (!tokens.is(keyword + 2, "PARTITION", "BY")) {
            return List.of();
        }
        List<Span> parts = tokens.split(keyword + 4, order);
        require(
                parts.stream().allMatch(each -> each.to() == each.from() + 1),
                "PARTITION BY takes the names of columns");
        return parts.stream().map(each -> tokens.get(each.from()).value()).toList();
    }

    public String eventTime() {
        return tokens.get(order + 2).value();
    }

    public Duration within() {
        String count = tokens.get(not + 6).value();
        String unit =
                UNITS.get(tokens.get(not + 7).value().toUpperCase(Locale.ROOT).replaceFirst("S$", ""));
        require(
                unit != null && count.matches("0*[1-9]\\d{0,5}"),
                "The interval of NOT FOLLOWED BY is a whole number of seconds, minutes, hours or days");
        return Durations.parse("WITHIN", count + unit);
    }

    /** The matches of the pattern without its absence, in another table and with further measures before its own. */
    public String matches(String table, String measures) {
        int own = clause("MEASURES");
        int afterOrder = tokens.is(order + 3, "ASC") ? order + 4 : order + 3;
        List<String> definitions = new ArrayList<>();
        tokens.split(define + 1, close).stream()
                .filter(each -> !isVariable(each.from()) && each.to() > each.from())
                .forEach(each -> definitions.add(tokens.text(each)));
        if (definitions.isEmpty()) {
            int first = IntStream.range(clause("PATTERN") + 1, not)
                    .filter(tokens::isName)
                    .findFirst()
                    .orElse(not);
            definitions.add(tokens.text(first, first + 1) + " AS TRUE");
        }
        return "SELECT * FROM " + table + " " + tokens.text(keyword, afterOrder) + " MEASURES " + measures
                + (own < not ? ", " + tokens.text(own + 1, not) : " " + tokens.text(afterOrder, not))
                + " DEFINE " + String.join(", ", definitions) + ")";
    }

    /** From FROM on: the rows of that table that must not follow a match. */
    public String forbidden(String table) {
        String all = "FROM " + table + " AS " + Dialect.FLINK.name(variable());
        return tokens.split(define + 1, close).stream()
                .filter(each -> isVariable(each.from()))
                .findFirst()
                .map(each -> all + " WHERE " + condition(each))
                .orElse(all);
    }

    private String condition(Span definition) {
        require(
                tokens.is(definition.from() + 1, "AS") && definition.from() + 2 < definition.to(),
                "The variable " + variable() + " is defined with AS and a condition");
        Set<String> others = IntStream.range(clause("PATTERN") + 1, not)
                .mapToObj(at -> tokens.get(at).value())
                .collect(Collectors.toSet());
        for (int at = definition.from() + 2; at < definition.to(); at++) {
            require(
                    !(tokens.isName(at) && others.contains(tokens.get(at).value()) && tokens.is(at + 1, "."))
                            && !(tokens.isOneOf(at, Tokens.words("FIRST LAST PREV NEXT")) && tokens.is(at + 1, "(")),
                    "The condition of " + variable() + " can only look at its own row, so put what it shares with the"
                            + " match into PARTITION BY");
        }
        return tokens.text(definition.from() + 2, definition.to());
    }

    /** The whole query, with a table in the place of the input and the clause. */
    public String replacedBy(String table) {
        return tokens.replacing(Map.of(new Span(inputStart, close + 1), table));
    }

    private String variable() {
        return tokens.get(not + 3).value();
    }

    private boolean isVariable(int at) {
        return tokens.isName(at) && tokens.get(at).value().equals(variable());
    }

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw new StreamhouseException(
                    ErrorCode.SYNTAX_ERROR,
                    message,
                    "Write table MATCH_RECOGNIZE (PARTITION BY key ORDER BY time MEASURES ... PATTERN (a b)"
                            + " NOT FOLLOWED BY c WITHIN INTERVAL '5' MINUTE DEFINE a AS ..., b AS ..., c AS ...).");
        }
    }
}
