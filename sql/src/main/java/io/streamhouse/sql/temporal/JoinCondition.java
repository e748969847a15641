package io.streamhouse.sql.temporal;

import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads the ON of a join far enough to find where it ends, and what it sets a column equal to. */
final class JoinCondition {
    private static final Set<String> SIDES = Tokens.words("LEFT RIGHT");
    /** These bind no tighter than an equals sign, so an expression with one of them is not its operand. */
    private static final Set<String> LOOSE = Tokens.words("= < > ! NOT IS ISNULL NOTNULL ANY SOME ALL");

    private static final Set<String> QUERY_WORDS = Tokens.words("SELECT FROM WITH VALUES TABLE");

    private record Span(int from, int to) {}

    private final Tokens tokens;
    private final int end;
    private final List<Span> conjuncts = new ArrayList<>();

    JoinCondition(Tokens tokens, int on) {
        this.tokens = tokens;
        this.end = tokens.find(on + 1, this::endsAt);
        split(new Span(on + 1, end));
    }

    /** The token after its last. */
    int end() {
        return end;
    }

    /** The number of parts that AND joins. */
    int size() {
        return conjuncts.size();
    }

    /** An expression that the condition requires the column to equal. It may name any table of the join. */
    Optional<String> valueOf(String alias, String column) {
        for (Span conjunct : conjuncts) {
            int sign = tokens.find(conjunct.from(), index -> index >= conjunct.to() || tokens.is(index, "="));
            Span left = new Span(conjunct.from(), sign);
            Span right = new Span(sign + 1, conjunct.to());
            if (isOperand(right) && names(left, alias, column)) {
                return Optional.of(tokens.text(right.from(), right.to()));
            }
            if (names(right, alias, column) && isOperand(left)) {
                return Optional.of(tokens.text(left.from(), left.to()));
            }
        }
        return Optional.empty();
    }

    private boolean endsAt(int index) {
        boolean partOfExpression =
                (tokens.isOneOf(index, SIDES) && tokens.is(index + 1, "(")) || tokens.is(index - 1, "DISTINCT", "FROM");
        return tokens.is(index, ",") || (tokens.isOneOf(index, TimeExpression.FOLLOWERS) && !partOfExpression);
    }

    /** What is not a conjunction counts as one empty part, which sets nothing equal. */
    private void split(Span span) {
        List<Span> parts = new ArrayList<>();
        int start = span.from();
        int betweens = 0;
        for (int at = start; at < span.to(); at = next(at)) {
            if (tokens.is(at, "OR") || tokens.is(at, "SELECT") || (at == start && tokens.isOneOf(at, QUERY_WORDS))) {
                conjuncts.add(new Span(span.from(), span.from()));
                return;
            } else if (tokens.is(at, "BETWEEN")) {
                betweens++;
            } else if (tokens.is(at, "AND") && betweens > 0) {
                betweens--;
            } else if (tokens.is(at, "AND")) {
                parts.add(new Span(start, at));
                start = at + 1;
            }
        }
        parts.add(new Span(start, span.to()));
        for (Span part : parts) {
            if (tokens.is(part.from(), "(") && tokens.skip(part.from()) == part.to()) {
                split(new Span(part.from() + 1, part.to() - 1));
            } else {
                conjuncts.add(part);
            }
        }
    }

    private boolean names(Span span, String alias, String column) {
        int length = span.to() - span.from();
        // After USING, a name alone means the column that the earlier tables share.
        boolean alone = length == 1
                && IntStream.range(0, span.from()).noneMatch(at -> tokens.is(at, "USING") || tokens.is(at, "NATURAL"));
        return (alone || (length == 3 && isNamed(span.from(), alias) && tokens.is(span.from() + 1, ".")))
                && isNamed(span.to() - 1, column);
    }

    private boolean isNamed(int token, String name) {
        return tokens.isName(token) && SqlText.fold(tokens.get(token).value()).equals(SqlText.fold(name));
    }

    /** The text is copied, so it must hold no query, which may itself need edits. */
    private boolean isOperand(Span span) {
        return span.from() < span.to()
                && IntStream.iterate(span.from(), at -> at < span.to(), this::next)
                        .noneMatch(at -> tokens.isOneOf(at, LOOSE))
                && IntStream.range(span.from(), span.to())
                        .noneMatch(at -> tokens.isOneOf(at, QUERY_WORDS) || tokens.is(at, "random"));
    }

    private int next(int at) {
        return tokens.is(at, "CASE") ? TimeExpression.endOfCase(tokens, at) : tokens.skip(at);
    }
}
