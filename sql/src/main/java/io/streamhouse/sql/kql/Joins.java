package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.EqualityContext;
import io.streamhouse.sql.kql.grammar.KqlParser.JoinContext;
import io.streamhouse.sql.kql.grammar.KqlParser.MatchesContext;
import io.streamhouse.sql.kql.grammar.KqlParser.NameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.SideContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code join} and {@code lookup}. */
final class Joins {
    private record Match(Column left, Column right) {
        String sql() {
            Value one = Conversions.comparable(left.value());
            Value other = Conversions.comparable(right.value());
            Conversions.common(List.of(one, other));
            // Null keys match, though == does not call them equal. A string is never null.
            String equals = one.type() == Type.STRING ? " = " : " IS NOT DISTINCT FROM ";
            return one.type() != Type.STRING && left.reading().equals(right.reading())
                    ? left.id() + equals + right.id()
                    : one.sql() + equals + other.sql();
        }
    }

    private Joins() {}

    static Rows join(Scope scope, Rows input, JoinContext join) {
        boolean lookup = join.start.getText().equals("lookup");
        Map<String, String> options = Syntax.options(join.option(), "kind");
        String kind = lookup
                ? Syntax.choice(options, "kind", "leftouter", "inner")
                : Syntax.choice(
                        options,
                        "kind",
                        "innerunique",
                        "inner",
                        "leftouter",
                        "rightouter",
                        "fullouter",
                        "leftsemi",
                        "rightsemi",
                        "leftanti",
                        "anti",
                        "leftantisemi",
                        "rightanti",
                        "rightantisemi");
        Rows left = input.settled();
        Rows right = scope.translator().renumbered(scope.rows(join.postfix()));
        List<Match> matches = new ArrayList<>();
        collect(join.matches(), left, right, matches);
        String on = " ON " + matches.stream().map(Match::sql).collect(Collectors.joining(" AND "));
        if (kind.contains("anti") || kind.contains("semi")) {
            Rows kept = kind.startsWith("right") ? right : left;
            Rows other = kind.startsWith("right") ? left : right;
            return Rows.of(
                    kept.subquery() + (kind.contains("anti") ? " ANTI" : " SEMI") + " JOIN " + other.subquery() + on,
                    kept.columns(),
                    kept.order());
        }
        String word =
                kind.startsWith("inner") ? "" : " " + kind.replace("outer", "").toUpperCase(Locale.ROOT);
        String from = (kind.equals("innerunique") ? unique(left, matches) : left).subquery() + word + " JOIN "
                + right.subquery() + on;
        List<Column> columns =
                new ArrayList<>(left.columns().stream().map(Column::nullable).toList());
        Names names = new Names().reserving(left.columns()).reserving(right.columns());
        for (Column column : right.columns()) {
            if (!lookup || matches.stream().noneMatch(match -> match.right().equals(column))) {
                columns.add(column.nullable()
                        .named(left.find(column.name()) == null ? column.name() : names.unique(column.name())));
            }
        }
        return Rows.of(from, columns, Rows.Order.NONE);
    }

    /** One row for each key: the first, if the rows have an order. */
    private static Rows unique(Rows left, List<Match> matches) {
        String keys = matches.stream().map(match -> match.left().value().sql()).collect(Collectors.joining(", "));
        return left.grouped(
                " QUALIFY row_number() OVER (PARTITION BY " + keys
                        + left.order().sql() + ") = 1",
                left.columns(),
                Rows.Order.NONE);
    }

    private static void collect(MatchesContext written, Rows left, Rows right, List<Match> into) {
        for (EqualityContext equality : written.equality()) {
            if (equality.matches() != null) {
                collect(equality.matches(), left, right, into);
                continue;
            }
            List<String> sides =
                    equality.side().stream().map(SideContext::getText).toList();
            if (!sides.isEmpty() && sides.get(0).equals(sides.get(1))) {
                throw Problem.syntax("one side must be $left and the other $right")
                        .at(equality.start);
            }
            NameContext one = equality.name(Math.max(0, sides.indexOf("$left")));
            NameContext other = equality.name(Math.max(0, sides.indexOf("$right")));
            into.add(new Match(
                    Problem.at(one.start, () -> left.column(Syntax.name(one))),
                    Problem.at(other.start, () -> right.column(Syntax.name(other)))));
            Rows.requireFew(into.size());
        }
    }
}
