package io.streamhouse.sql.continuous;

import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.Tokens;
import io.streamhouse.sql.syntax.Tokens.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Flink aggregates over {@code TUMBLE} and {@code HOP} table functions only when a window closes. Its older form of the same
 * windows, in {@code GROUP BY}, can also show them while they are open, so this rewrites the one into the other.
 */
public final class EarlyWindows {
    private static final Map<String, String> BOUNDS =
            Map.of("window_start", "_START", "window_end", "_END", "window_time", "_ROWTIME");
    private static final Set<String> SET_OPERATIONS = Tokens.words("UNION EXCEPT INTERSECT");
    private static final Set<String> AFTER_GROUPS =
            Tokens.words("HAVING WINDOW QUALIFY ORDER LIMIT UNION EXCEPT INTERSECT");
    private static final Set<String> BEFORE_ITEM = Tokens.words("SELECT DISTINCT ,");

    private EarlyWindows() {}

    /** What has no such form is left as it is. */
    public static String rewrite(String query) {
        Tokens tokens = new Tokens(query, Dialect.FLINK);
        for (int at = 0; at < tokens.size(); at++) {
            String rewritten = tokens.is(at, "SELECT") ? rewrite(tokens, at) : null;
            if (rewritten != null) {
                return rewrite(rewritten);
            }
        }
        return query;
    }

    private static @Nullable String rewrite(Tokens tokens, int select) {
        int end = tokens.find(select, at -> tokens.isOneOf(at, SET_OPERATIONS));
        int from = tokens.find(select, at -> tokens.is(at, "FROM") && !tokens.is(at - 1, "DISTINCT"));
        int group = tokens.find(select, at -> tokens.is(at, "GROUP", "BY"));
        boolean wrapped = tokens.is(from + 1, "TABLE", "(");
        int function = wrapped ? from + 3 : from + 1;
        boolean hops = tokens.is(function, "HOP", "(");
        if (group >= end || !(hops || tokens.is(function, "TUMBLE", "("))) {
            return null;
        }
        List<Span> arguments = tokens.split(function + 2, tokens.size());
        if (arguments.size() != (hops ? 4 : 3) || !tokens.is(arguments.get(1).from(), "DESCRIPTOR", "(")) {
            return null;
        }
        String kind = hops ? "HOP" : "TUMBLE";
        String window = arguments.stream()
                .skip(2)
                .map(tokens::text)
                .collect(Collectors.joining(
                        ", ",
                        "("
                                + tokens.text(
                                        arguments.get(1).from() + 2,
                                        arguments.get(1).to() - 1) + ", ",
                        ")"));

        int groupsEnd = tokens.find(group, at -> tokens.isOneOf(at, AFTER_GROUPS));
        List<String> groups = new ArrayList<>(List.of(kind + window));
        List<String> bounds = new ArrayList<>();
        for (Span each : tokens.split(group + 2, groupsEnd)) {
            if (each.to() > each.from()
                    && isBound(tokens, each.to() - 1)
                    && startOfName(tokens, each.to() - 1) == each.from()) {
                bounds.add(tokens.get(each.to() - 1).value());
            } else if (each.to() > each.from()) {
                groups.add(tokens.text(each));
            }
        }
        Span input = arguments.get(0);
        int inputStart = tokens.is(input.from(), "TABLE") ? input.from() + 1 : input.from();
        if (!bounds.containsAll(List.of("window_start", "window_end")) || inputStart >= input.to()) {
            return null;
        }

        Map<Span, String> replacements = new HashMap<>();
        replacements.put(new Span(from + 1, tokens.skip(from + 2)), tokens.text(inputStart, input.to()));
        replacements.put(new Span(group + 2, groupsEnd), String.join(", ", groups));
        for (int at = select; at < end; at++) {
            if ((at < from || at >= groupsEnd) && isBound(tokens, at) && !tokens.is(at - 1, "AS")) {
                String name = tokens.get(at).value();
                int start = startOfName(tokens, at);
                boolean item = tokens.parent(at) == tokens.parent(select)
                        && at < from
                        && tokens.isOneOf(start - 1, BEFORE_ITEM)
                        && (at + 1 == from || tokens.is(at + 1, ","));
                replacements.put(
                        new Span(start, at + 1), kind + BOUNDS.get(name) + window + (item ? " AS " + name : ""));
            }
        }
        return tokens.replacing(replacements);
    }

    private static boolean isBound(Tokens tokens, int at) {
        return tokens.isName(at) && BOUNDS.containsKey(tokens.get(at).value());
    }

    private static int startOfName(Tokens tokens, int at) {
        return tokens.is(at - 1, ".") ? at - 2 : at;
    }
}
