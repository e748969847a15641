package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A range vector at each time of a grid. The selector gives the range's length and place. */
record Ranges(List<Samples> series, Expression.Selector selector, long lookback, Grid grid, Budget budget) {
    /** A function of a long range is slow enough for a cancellation to be looked for at each step. */
    private static final int LONG_WINDOW = 1_000;

    /** The function is not asked about a range without samples, and may give {@link Series#ABSENT}. */
    List<Series> map(boolean dropsName, ToDoubleFunction<Window> function) {
        long before = selector.edge() == Edge.NOTHING ? 0 : lookback;
        long after = selector.edge() == Edge.SMOOTHED ? lookback : 0;
        List<Series> result = new ArrayList<>();
        for (Samples samples : series) {
            Series mapped = budget.series(samples.labels(), dropsName || samples.dropsName(), grid);
            Window window = new Window(samples.withoutMarkers(), selector.edge());
            long[] times = window.times;
            for (int step = 0; step < grid.count(); step++) {
                window.step = step;
                window.end = selector.shift().apply(grid.time(step));
                window.start = window.end - selector.range();
                while (window.to < times.length && times[window.to] <= window.end + after) {
                    window.to++;
                }
                while (window.from < window.to && times[window.from] <= window.start - before) {
                    window.from++;
                }
                if (window.size() > LONG_WINDOW) {
                    budget.checkCancelled();
                }
                if (window.size() > 0) {
                    mapped.values()[step] = function.applyAsDouble(window);
                }
            }
            result.add(mapped);
        }
        return result;
    }

    /** The samples themselves, of a selector at one time. */
    List<Samples> atInstant() {
        return series.stream()
                .map(Samples::withoutMarkers)
                .map(each -> selector.edge() == Edge.NOTHING ? each : withEdges(each))
                .filter(each -> each.size() > 0)
                .toList();
    }

    private Samples withEdges(Samples samples) {
        long end = selector.shift().apply(grid.start());
        long start = end - selector.range();
        Window window = new Window(samples, selector.edge());
        window.to = samples.size();
        int before = window.upTo(start);
        int count = before == samples.size() - 1 ? 0 : window.upTo(end - 1) - before + 2;
        long[] times = new long[count];
        Arrays.setAll(times, at -> at == 0 ? start : at == count - 1 ? end : window.time(before + at));
        double[] values = Arrays.stream(times)
                .mapToDouble(time -> window.valueAt(time, false))
                .toArray();
        return new Samples(samples.labels(), false, times, values);
    }
}
