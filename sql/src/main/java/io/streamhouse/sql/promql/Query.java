package io.streamhouse.sql.promql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Selection;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** A parsed query, for the times that it is asked for. It says which samples it needs, and is evaluated over them. */
public final class Query {
    public static final long USUAL_LOOKBACK_MILLIS = 300_000;

    /** The shapes of an answer, as Prometheus's API names them. */
    public enum Shape {
        SCALAR,
        STRING,
        VECTOR,
        MATRIX
    }

    /** A scalar is one series without labels. Only a string has text. */
    public record Outcome(Shape shape, List<Samples> series, String text, List<String> warnings) {}

    private final Expression expression;
    private final Times times;
    private final long lookback;

    public Query(String text, Times times, long lookbackMillis) {
        this.times = times;
        lookback = lookbackMillis;
        expression = new ExpressionBuilder(times).visit(Syntax.parse(text));
        if (!times.isInstant()
                && expression.type() != Expression.Type.SCALAR
                && expression.type() != Expression.Type.VECTOR) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "A range query must give a scalar or an instant vector, not " + expression.type().words,
                    "Apply a function such as rate, or make an instant query.");
        }
    }

    /** The matchers of texts that are each one selector and no more. Their regular expressions count as those of one query. */
    public static List<List<LabelMatcher>> selectors(List<String> texts) {
        ExpressionBuilder builder = new ExpressionBuilder(Times.instant(0));
        return texts.stream().map(text -> selector(builder, text)).toList();
    }

    private static List<LabelMatcher> selector(ExpressionBuilder builder, String text) {
        if (builder.visit(Syntax.parse(text)) instanceof Expression.Selector selector
                && selector.range() == 0
                && selector.shift().equals(Expression.Shift.NONE)) {
            return selector.matchers();
        }
        throw new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                Refusals.shown(text) + " is not a selector",
                "Write one such as up{job=\"api\"}.");
    }

    /** Asks {@code read} at most once, for the series of each selection in order of their labels. The budget holds the outcome. */
    public Outcome evaluate(Function<List<Selection>, List<List<Samples>>> read, Budget budget) {
        if (expression instanceof Expression.Text text) {
            return new Outcome(Shape.STRING, List.of(), text.value(), List.of());
        }
        Grid grid = times.grid();
        Selections selections = new Selections(lookback, budget);
        selections.read(expression, grid, read);
        Evaluator evaluator = new Evaluator(times, selections, budget);
        List<Samples> series = new ArrayList<>();
        if (expression instanceof Expression.Selector selector && selector.range() > 0) {
            series.addAll(evaluator.ranges(selector, grid).atInstant());
        } else {
            Grid steps = expression instanceof Expression.Subquery subquery ? selections.grid(subquery, grid) : grid;
            List<Series> named = evaluator
                    .vector(
                            expression.type() == Expression.Type.RANGE
                                    ? expression.operands().get(0)
                                    : expression,
                            steps)
                    .stream()
                    .map(each -> each.dropsName() ? new Series(each.labels().anonymous(), false, each.values()) : each)
                    .toList();
            Series.merged(named).forEach(each -> series.add(each.samples(steps)));
        }
        Shape shape = !times.isInstant() || expression.type() == Expression.Type.RANGE
                ? Shape.MATRIX
                : expression.type() == Expression.Type.SCALAR ? Shape.SCALAR : Shape.VECTOR;
        if (shape == Shape.MATRIX) {
            series.sort(Comparator.comparing(Samples::labels));
        }
        budget.keep(series.stream()
                .mapToLong(each -> each.size() + each.labels().weight())
                .sum());
        return new Outcome(shape, series, "", evaluator.warnings());
    }
}
