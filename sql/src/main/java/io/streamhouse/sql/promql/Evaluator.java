package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.Expression.Selector;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Evaluates each expression for all times of a grid at once, a series at a time. A scalar is one series without labels. */
final class Evaluator {
    private static final int MOST_WARNINGS = 10;

    private final Times times;
    private final Selections selections;
    private final Budget budget;
    private final Set<String> warnings = new LinkedHashSet<>();

    Evaluator(Times times, Selections selections, Budget budget) {
        this.times = times;
        this.selections = selections;
        this.budget = budget;
    }

    Times times() {
        return times;
    }

    Budget budget() {
        return budget;
    }

    void warn(String warning) {
        if (warnings.size() < MOST_WARNINGS) {
            warnings.add(warning);
        }
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** Has no series without a value. What it took on the way is given back to the budget. */
    List<Series> vector(Expression expression, Grid grid) {
        if (grid.count() == 0) {
            return List.of();
        }
        long held = budget.held();
        List<Series> result = compute(expression, grid).stream()
                .filter(each -> !each.isEmpty())
                .toList();
        budget.keep(held);
        budget.take(result.stream()
                .mapToLong(each -> grid.count() + each.labels().weight())
                .sum());
        return result;
    }

    private List<Series> compute(Expression expression, Grid grid) {
        if (expression instanceof Expression.Constant constant) {
            Series series = budget.series(Labels.NONE, false, grid);
            Arrays.fill(series.values(), constant.value());
            return List.of(series);
        }
        if (expression instanceof Selector selector) {
            return selector.edge() == Edge.SMOOTHED ? smoothed(selector, grid) : latest(selector, grid, false);
        }
        if (expression instanceof Expression.Call call) {
            return call.function().body().apply(new Arguments(this, call, grid));
        }
        Expression.Binary binary = (Expression.Binary) expression;
        return new BinaryOperation(binary, grid, budget)
                .apply(
                        vector(binary.operands().get(0), grid),
                        vector(binary.operands().get(1), grid));
    }

    /** The newest sample within the lookback of each step, unless that is a stale marker: its value, or its time in seconds. */
    List<Series> latest(Selector selector, Grid grid, boolean givesTime) {
        List<Series> result = new ArrayList<>();
        for (Samples samples : selections.of(selector, grid)) {
            Series series = budget.series(samples.labels(), false, grid);
            long[] stored = samples.times();
            for (int step = 0, at = -1; step < grid.count(); step++) {
                long time = selector.shift().apply(grid.time(step));
                while (at + 1 < stored.length && stored[at + 1] <= time) {
                    at++;
                }
                if (at >= 0 && stored[at] > time - selections.lookback() && !Series.isAbsent(samples.values()[at])) {
                    series.values()[step] = givesTime ? stored[at] / 1000.0 : samples.values()[at];
                }
            }
            result.add(series);
        }
        return result;
    }

    private List<Series> smoothed(Selector selector, Grid grid) {
        return ranges(selector, grid)
                .map(false, window -> window.time(0) > window.end ? Series.ABSENT : window.valueAt(window.end, false));
    }

    /** Of a selector or a subquery. */
    Ranges ranges(Expression expression, Grid grid) {
        if (expression instanceof Selector selector) {
            return new Ranges(selections.of(selector, grid), selector, selections.lookback(), grid, budget);
        }
        Expression.Subquery subquery = (Expression.Subquery) expression;
        Grid inner = selections.grid(subquery, grid);
        List<Samples> samples = vector(subquery.inner(), inner).stream()
                .map(each -> each.samples(inner))
                .toList();
        return new Ranges(
                samples, new Selector(List.of(), subquery.range(), subquery.shift(), Edge.NOTHING), 0, grid, budget);
    }
}
