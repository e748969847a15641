package io.streamhouse.sql.syntax;

import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/** A query's tokens by number, with its brackets paired. Before the first and after the last there is only {@code END}. */
public final class Tokens {
    private final String text;
    private final List<Token> tokens = new ArrayList<>();
    private final Token end;
    private final int[] partners;
    private final int[] parents;

    public Tokens(String text) {
        this(text, Dialect.DUCKDB);
    }

    public Tokens(String text, Dialect dialect) {
        this.text = text;
        Tokenizer tokenizer = new Tokenizer(text, dialect);
        Token token = tokenizer.next();
        for (; token.kind() != Kind.END; token = tokenizer.next()) {
            tokens.add(token);
        }
        end = token;
        partners = new int[size()];
        parents = new int[size()];
        int open = -1;
        for (int index = 0; index < size(); index++) {
            parents[index] = open;
            partners[index] = index;
            if (isOneOf(index, Set.of("(", "[", "{"))) {
                partners[index] = size() - 1;
                open = index;
            } else if (open >= 0 && closes(index)) {
                partners[open] = index;
                open = parents[open];
            }
        }
    }

    public static Set<String> words(String words) {
        return Set.of(words.split(" "));
    }

    public int size() {
        return tokens.size();
    }

    public Token get(int index) {
        return index >= 0 && index < size() ? tokens.get(index) : end;
    }

    /** Whether these keywords or symbols stand there. A word after a dot is a name. */
    public boolean is(int index, String... words) {
        for (int word = 0; word < words.length; word++) {
            if (!get(index + word).is(words[word])) {
                return false;
            }
        }
        return !followsDot(index);
    }

    /** The choices are in upper case. */
    public boolean isOneOf(int index, Set<String> choices) {
        Token token = get(index);
        return (token.kind() == Kind.WORD || token.kind() == Kind.SYMBOL)
                && choices.contains(token.value().toUpperCase(Locale.ROOT))
                && !followsDot(index);
    }

    public boolean isName(int index) {
        return get(index).kind() == Kind.WORD || get(index).kind() == Kind.QUOTED_NAME;
    }

    /** Whether the brackets around the token before, or the query, end here. */
    public boolean closes(int index) {
        return index >= size() || isOneOf(index, Set.of(")", "]", "}"));
    }

    /** The token after this one, or after the bracket that closes it. */
    public int skip(int index) {
        return index < size() ? partners[index] + 1 : index + 1;
    }

    /** The innermost bracket that is open at the token, or -1. */
    public int parent(int index) {
        return parents[index];
    }

    /** The first token from this one on, within the same brackets, that passes the test; or else their end. */
    public int find(int from, IntPredicate test) {
        int index = from;
        while (!closes(index) && !test.test(index)) {
            index = skip(index);
        }
        return index;
    }

    /** The text from one token up to, but without, another. */
    public String text(int from, int to) {
        return text.substring(get(from).start(), get(to - 1).end());
    }

    /** Tokens from one up to, but without, another. */
    public record Span(int from, int to) {}

    public String text(Span span) {
        return text(span.from(), span.to());
    }

    /** What stands between the commas that are in no further brackets. */
    public List<Span> split(int from, int to) {
        List<Span> parts = new ArrayList<>();
        for (int start = from; start < to && !closes(start); ) {
            int comma = find(start, index -> index >= to || is(index, ","));
            parts.add(new Span(start, comma));
            start = is(comma, ",") ? comma + 1 : to;
        }
        return parts;
    }

    /** The whole text, with those spans replaced. They must not overlap, and an empty one goes before its token. */
    public String replacing(Map<Span, String> replacements) {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (Span span : replacements.keySet().stream()
                .sorted(Comparator.comparingInt(Span::from).thenComparingInt(Span::to))
                .toList()) {
            int start = get(span.from()).start();
            result.append(text, copied, start).append(replacements.get(span));
            copied = span.to() > span.from() ? get(span.to() - 1).end() : start;
        }
        return result.append(text, copied, text.length()).toString();
    }

    private boolean followsDot(int index) {
        return get(index).kind() == Kind.WORD && get(index - 1).is(".");
    }
}
