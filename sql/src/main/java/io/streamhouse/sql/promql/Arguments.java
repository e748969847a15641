package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** What a function is called with. An argument is evaluated when it is asked for, so ask once. */
record Arguments(Evaluator evaluator, Expression.Call call, Grid grid) {
    /** Computes a value from another at a step, or gives {@link Series#ABSENT}. */
    interface Mapping {
        double apply(double value, int step);
    }

    int count() {
        return call.operands().size();
    }

    Expression written(int index) {
        return call.operands().get(index);
    }

    List<Series> vector(int index) {
        return evaluator.vector(written(index), grid);
    }

    double[] scalar(int index) {
        return vector(index).get(0).values();
    }

    /** A scalar that should be from 0 to 1. */
    double[] quantile(int index) {
        double[] values = scalar(index);
        if (!Arrays.stream(values).allMatch(value -> value >= 0 && value <= 1)) {
            evaluator.warn("The quantile in " + call.function().name() + " is not between 0 and 1");
        }
        return values;
    }

    String text(int index) {
        return ((Expression.Text) written(index)).value();
    }

    String label(int index) {
        if (text(index).isEmpty()) {
            throw Refusals.failed(call.function().name() + " is given an empty name for a label", "Name the label.");
        }
        return text(index);
    }

    Ranges ranges(int index) {
        return evaluator.ranges(written(index), grid);
    }

    Series series(Labels labels, boolean dropsName) {
        return evaluator.budget().series(labels, dropsName, grid);
    }

    /** One series, from the index of each step. */
    List<Series> generate(Labels labels, IntToDoubleFunction value) {
        Series series = series(labels, false);
        Arrays.setAll(series.values(), value);
        return List.of(series);
    }

    /** Maps each value. The result no longer measures what the metric's name says. */
    List<Series> map(List<Series> vector, Mapping mapping) {
        List<Series> result = new ArrayList<>();
        for (Series each : vector) {
            Series mapped = series(each.labels(), true);
            for (int step = 0; step < grid.count(); step++) {
                if (each.has(step)) {
                    mapped.values()[step] = mapping.apply(each.values()[step], step);
                }
            }
            result.add(mapped);
        }
        return result;
    }
}
