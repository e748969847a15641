package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.Expression.Grouping;
import io.streamhouse.sql.promql.Expression.Many;
import io.streamhouse.sql.promql.Expression.Matching;
import io.streamhouse.sql.promql.Expression.Selector;
import io.streamhouse.sql.promql.Expression.Shift;
import io.streamhouse.sql.promql.Expression.Subquery;
import io.streamhouse.sql.promql.grammar.PromqlBaseVisitor;
import io.streamhouse.sql.promql.grammar.PromqlParser;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns a parse tree into an {@link Expression}, and checks what the grammar does not. */
final class ExpressionBuilder extends PromqlBaseVisitor<Expression> {
    private static final long USUAL_SUBQUERY_STEP = 60_000;
    private static final Grouping ALL_TOGETHER = new Grouping(true, Set.of());
    private static final Matching ONE_TO_ONE =
            new Matching(new Grouping(false, Set.of()), Many.NEITHER, Set.of(), null, null);

    private final Times times;
    private final Literals literals;
    private long matchersWeight;

    ExpressionBuilder(Times times) {
        this.times = times;
        literals = new Literals(times);
    }

    @Override
    public Expression visitNumeric(PromqlParser.NumericContext number) {
        return new Expression.Constant(Literals.number(null, number.number()));
    }

    @Override
    public Expression visitText(PromqlParser.TextContext text) {
        return new Expression.Text(Literals.string(text.start));
    }

    @Override
    public Expression visitParenthesized(PromqlParser.ParenthesizedContext parentheses) {
        return visit(parentheses.expression());
    }

    @Override
    public Expression visitSelector(PromqlParser.SelectorContext selector) {
        List<LabelMatcher> matchers = matchers(selector);
        if (matchers.stream().allMatch(each -> each.matches(""))) {
            throw Syntax.error(
                    selector.start, "a selector needs a metric's name, or a matcher that no empty value passes");
        }
        return new Selector(matchers, 0, Shift.NONE, Edge.NOTHING);
    }

    private List<LabelMatcher> matchers(PromqlParser.SelectorContext selector) {
        List<LabelMatcher> matchers = new ArrayList<>();
        if (selector.matchers() != null) {
            selector.matchers().matcher().forEach(each -> matchers.add(counted(matcher(each))));
        }
        if (selector.metric() != null) {
            if (matchers.stream().anyMatch(each -> each.label().equals(Labels.NAME))) {
                throw Syntax.error(selector.start, "the metric's name is given twice");
            }
            matchers.add(0, new LabelMatcher(Labels.NAME, "=", selector.metric().getText()));
        }
        return List.copyOf(matchers);
    }

    private LabelMatcher counted(LabelMatcher matcher) {
        matchersWeight += matcher.weight();
        if (matchersWeight > Syntax.LONGEST_QUERY) {
            throw Syntax.tooLarge("has regular expressions of more than " + Syntax.LONGEST_QUERY
                    + " characters, once their repeats are written out");
        }
        return matcher;
    }

    private static LabelMatcher matcher(PromqlParser.MatcherContext matcher) {
        Token value = matcher.STRING().getSymbol();
        try {
            return matcher.operator == null
                    ? new LabelMatcher(Labels.NAME, "=", Literals.string(value))
                    : new LabelMatcher(label(matcher.label()), matcher.operator.getText(), Literals.string(value));
        } catch (IllegalArgumentException e) {
            throw Syntax.error(
                    value, "this regular expression is not valid: " + e.getMessage(), "The syntax is that of RE2.");
        }
    }

    private static String label(PromqlParser.LabelContext label) {
        String name = label.STRING() == null ? label.getText() : Literals.string(label.start);
        if (name.isEmpty()) {
            throw Syntax.error(label.start, "a label's name cannot be empty");
        }
        return name;
    }

    private static Set<String> labels(PromqlParser.@Nullable LabelsContext labels) {
        return labels == null
                ? Set.of()
                : labels.label().stream().map(ExpressionBuilder::label).collect(Collectors.toSet());
    }

    @Override
    public Expression visitRanged(PromqlParser.RangedContext ranged) {
        long range = literals.length(ranged.range);
        if (ranged.colon != null) {
            long step = ranged.step == null ? USUAL_SUBQUERY_STEP : literals.length(ranged.step);
            return new Subquery(
                    typed(ranged.expression(), "a subquery", Expression.Type.VECTOR), range, step, Shift.NONE);
        }
        if (ranged.expression() instanceof PromqlParser.SelectorContext
                && visit(ranged.expression()) instanceof Selector selector) {
            return new Selector(selector.matchers(), range, Shift.NONE, Edge.NOTHING);
        }
        throw Syntax.error(
                ranged.OPEN_BRACKET().getSymbol(),
                "a range can only come straight after a selector",
                "Put offset and @ after the range. For a range of another expression, write a subquery such as [5m:].");
    }

    @Override
    public Expression visitOffset(PromqlParser.OffsetContext offset) {
        Token word = offset.OFFSET().getSymbol();
        return shifted(offset.expression(), word, shift -> {
            if (shift.offset() != null) {
                throw Syntax.error(word, "offset is given twice");
            }
            return new Shift(shift.at(), literals.offset(offset.sign, offset.durationAtom()));
        });
    }

    @Override
    public Expression visitAt(PromqlParser.AtContext at) {
        Token sign = (Token) at.getChild(1).getPayload();
        double millis = at.NAME() == null
                ? Literals.number(at.sign, at.number()) * 1000
                : switch (at.NAME().getText().toLowerCase(Locale.ROOT)) {
                    case "start" -> (double) times.start();
                    case "end" -> (double) times.end();
                    default -> Double.NaN;
                };
        if (Double.isNaN(millis) || Math.abs(millis) > Grid.FURTHEST_MILLIS) {
            throw Syntax.error(sign, "@ takes start(), end() or a time in seconds since 1970");
        }
        return shifted(at.expression(), sign, shift -> {
            if (shift.at() != null) {
                throw Syntax.error(sign, "@ is given twice");
            }
            return new Shift(Math.round(millis), shift.offset());
        });
    }

    private Expression shifted(PromqlParser.ExpressionContext before, Token modifier, UnaryOperator<Shift> change) {
        Expression target = modified(before);
        if (target instanceof Selector selector) {
            return new Selector(selector.matchers(), selector.range(), change.apply(selector.shift()), selector.edge());
        }
        if (target instanceof Subquery subquery) {
            return new Subquery(subquery.inner(), subquery.range(), subquery.step(), change.apply(subquery.shift()));
        }
        throw Syntax.error(modifier, modifier.getText() + " can only follow a selector or a subquery");
    }

    @Override
    public Expression visitEdged(PromqlParser.EdgedContext edged) {
        if (modified(edged.expression()) instanceof Selector selector && selector.edge() == Edge.NOTHING) {
            Edge edge = edged.ANCHORED() == null ? Edge.SMOOTHED : Edge.ANCHORED;
            return new Selector(selector.matchers(), selector.range(), selector.shift(), edge);
        }
        throw Syntax.error(edged.edge, "one of anchored and smoothed can follow a selector, and nothing else");
    }

    /** No modifier reaches into parentheses. */
    private @Nullable Expression modified(PromqlParser.ExpressionContext target) {
        return target instanceof PromqlParser.ParenthesizedContext ? null : visit(target);
    }

    @Override
    public Expression visitSigned(PromqlParser.SignedContext signed) {
        Expression operand = typed(signed.expression(), "a sign", Expression.Type.SCALAR, Expression.Type.VECTOR);
        return signed.sign.getText().equals("+")
                ? operand
                : new Expression.Binary(
                        operand.type(),
                        Operator.MULTIPLY,
                        false,
                        ONE_TO_ONE,
                        List.of(operand, new Expression.Constant(-1)));
    }

    @Override
    public Expression visitBinary(PromqlParser.BinaryContext binary) {
        Token at = binary.operator;
        Operator operator = Operator.written(at.getText()).orElseThrow(() -> Syntax.needsNativeHistograms(at));
        Expression.Type[] allowed = operator.isOnSets()
                ? new Expression.Type[] {Expression.Type.VECTOR}
                : new Expression.Type[] {Expression.Type.SCALAR, Expression.Type.VECTOR};
        List<Expression> operands = List.of(
                typed(binary.expression(0), operator.text, allowed),
                typed(binary.expression(1), operator.text, allowed));
        long vectors = operands.stream()
                .filter(each -> each.type() == Expression.Type.VECTOR)
                .count();
        boolean bool = binary.modifiers().BOOL() != null;
        Matching matching = matching(binary.modifiers());
        boolean fills = !binary.modifiers().fill().isEmpty();
        refuseIf(bool && !operator.compares(), at, "bool can only follow a comparison");
        refuseIf(!bool && operator.compares() && vectors == 0, at, "a comparison of two scalars needs bool");
        refuseIf(
                vectors < 2 && (fills || !matching.grouping().names().isEmpty()),
                at,
                "on, ignoring and fill need an instant vector on each side");
        refuseIf(
                operator.isOnSets() && (fills || matching.many() != Many.NEITHER),
                at,
                operator.text + " takes no group_left, group_right or fill");
        refuseIf(
                matching.grouping().only()
                        && !Collections.disjoint(matching.grouping().names(), matching.included()),
                at,
                "a label cannot be both in on and in group_left or group_right");
        return new Expression.Binary(
                vectors == 0 ? Expression.Type.SCALAR : Expression.Type.VECTOR, operator, bool, matching, operands);
    }

    private static Matching matching(PromqlParser.ModifiersContext modifiers) {
        Double left = null;
        Double right = null;
        for (PromqlParser.FillContext fill : modifiers.fill()) {
            boolean isLeft = fill.FILL_RIGHT() == null;
            boolean isRight = fill.FILL_LEFT() == null;
            refuseIf((isLeft && left != null) || (isRight && right != null), fill.side, "this side is filled twice");
            Double value = Literals.number(fill.sign, fill.number());
            left = isLeft ? value : left;
            right = isRight ? value : right;
        }
        return new Matching(
                new Grouping(modifiers.ON() != null, labels(modifiers.matched)),
                modifiers.GROUP_LEFT() != null
                        ? Many.LEFT
                        : modifiers.GROUP_RIGHT() != null ? Many.RIGHT : Many.NEITHER,
                labels(modifiers.included),
                left,
                right);
    }

    @Override
    public Expression visitCall(PromqlParser.CallContext call) {
        Functions.Function function = Functions.named(call.start);
        List<PromqlParser.ExpressionContext> written = call.expression();
        refuseIf(
                written.size() < function.fewest() || written.size() > function.most(),
                call.start,
                function.name() + " takes " + function.arity() + ", not " + written.size());
        List<Expression> operands = new ArrayList<>();
        for (PromqlParser.ExpressionContext each : written) {
            Expression operand = function.name().equals(Info.NAME) && !operands.isEmpty()
                    ? infoSelector(each)
                    : typed(each, function.name(), function.parameter(operands.size()));
            refuseIf(
                    operand instanceof Selector selector
                            && selector.range() > 0
                            && !function.edges().contains(selector.edge()),
                    each.start,
                    function.name() + " cannot take this range, which is anchored or smoothed");
            operands.add(operand);
        }
        PromqlParser.GroupingContext grouping = call.before == null ? call.after : call.before;
        if (grouping == null) {
            return new Expression.Call(function, operands, ALL_TOGETHER);
        }
        refuseIf(
                !function.aggregates() || call.grouping().size() > 1,
                grouping.start,
                "only an aggregation takes by or without, and only once");
        return new Expression.Call(function, operands, new Grouping(grouping.BY() != null, labels(grouping.labels())));
    }

    private Selector infoSelector(PromqlParser.ExpressionContext written) {
        if (written instanceof PromqlParser.SelectorContext selector && selector.metric() == null) {
            return new Selector(matchers(selector), 0, Shift.NONE, Edge.NOTHING);
        }
        throw Syntax.error(written.start, "info takes only matchers here, such as {version=~\".+\"}");
    }

    private Expression typed(PromqlParser.ExpressionContext written, String user, Expression.Type... allowed) {
        Expression expression = visit(written);
        if (!List.of(allowed).contains(expression.type())) {
            String wanted = Stream.of(allowed).map(type -> type.words).collect(Collectors.joining(" or "));
            throw Syntax.error(written.start, user + " takes " + wanted + " here, not " + expression.type().words);
        }
        return expression;
    }

    private static void refuseIf(boolean wrong, Token at, String what) {
        if (wrong) {
            throw Syntax.error(at, what);
        }
    }
}
