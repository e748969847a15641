package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The operators that work on groups of series. The vector is their last argument. */
final class Aggregations {
    private Aggregations() {}

    private static Map<Labels, List<Series>> groups(Arguments arguments) {
        return arguments.call().grouping().groups(arguments.vector(arguments.count() - 1));
    }

    /** One series for each group, by the statistic of each step. */
    static List<Series> reduce(Arguments arguments, IntFunction<Statistics.Statistic> statistic) {
        List<Series> result = new ArrayList<>();
        groups(arguments).forEach((labels, members) -> {
            Series series = arguments.series(labels, members.stream().anyMatch(Series::dropsName));
            double[][] rows = members.stream().map(Series::values).toArray(double[][]::new);
            double[] values = new double[rows.length];
            for (int step = 0; step < arguments.grid().count(); step++) {
                int count = 0;
                for (double[] row : rows) {
                    if (!Series.isAbsent(row[step])) {
                        values[count++] = row[step];
                    }
                }
                if (count > 0) {
                    series.values()[step] = statistic.apply(step).of(values, 0, count);
                }
            }
            result.add(series);
        });
        return result;
    }

    static List<Series> quantile(Arguments arguments) {
        double[] quantile = arguments.quantile(0);
        return reduce(arguments, step -> (values, from, to) -> Statistics.quantile(quantile[step], values, from, to));
    }

    static List<Series> countValues(Arguments arguments) {
        String label = arguments.label(0);
        Expression.Grouping grouping = arguments.call().grouping();
        Map<Labels, Series> counts = new LinkedHashMap<>();
        for (Series each : arguments.vector(1)) {
            arguments.evaluator().budget().checkCancelled();
            Labels group = grouping.of(each.labels());
            Map<Double, Series> byValue = new HashMap<>();
            for (int step = 0; step < arguments.grid().count(); step++) {
                if (each.has(step)) {
                    Series count = byValue.computeIfAbsent(each.values()[step], value -> {
                        Labels labelled = group.with(label, Numbers.plain(value));
                        return counts.computeIfAbsent(
                                grouping.only() ? labelled : grouping.of(labelled),
                                labels -> arguments.series(labels, each.dropsName() && !label.equals(Labels.NAME)));
                    });
                    count.values()[step] = count.has(step) ? count.values()[step] + 1 : 1;
                }
            }
        }
        return List.copyOf(counts.values());
    }

    /** By value at a step, with NaN last. A sign of -1 puts the greatest first, and 0 keeps the order. */
    static Comparator<Series> byValue(int step, int sign) {
        return Comparator.comparingDouble(series -> sign == 0 ? 0 : sign * series.values()[step] + 0.0);
    }

    /** The first few series of each group, at each step. */
    static List<Series> first(Arguments arguments, int sign) {
        double[] wanted = parameter(arguments);
        if (Arrays.stream(wanted).anyMatch(count -> count >= 0x1p63)) {
            throw Refusals.failed(
                    "The count of " + arguments.call().function().name() + " is too large", "Give a smaller one.");
        }
        Map<Series, Series> chosen = new LinkedHashMap<>();
        for (List<Series> members : groups(arguments).values()) {
            for (int index = 0; index < wanted.length; index++) {
                int step = index;
                arguments.evaluator().budget().checkCancelled();
                members.stream()
                        .filter(each -> each.has(step))
                        .sorted(byValue(step, sign))
                        .limit(Math.max(0, (long) wanted[step]))
                        .forEachOrdered(each -> {
                            Series kept = chosen.computeIfAbsent(
                                    each, any -> arguments.series(each.labels(), each.dropsName()));
                            kept.values()[step] = each.values()[step];
                        });
            }
        }
        return List.copyOf(chosen.values());
    }

    /** Each series has a fixed place from 0 to 1. A ratio takes places from below, and a negative one from above. */
    static List<Series> ratio(Arguments arguments) {
        double[] ratio = parameter(arguments);
        if (Arrays.stream(ratio).anyMatch(each -> Math.abs(each) > 1)) {
            arguments.evaluator().warn("The ratio in limit_ratio is not between -1 and 1");
        }
        List<Series> result = new ArrayList<>();
        for (Series each : arguments.vector(1)) {
            double place = new java.util.SplittableRandom(each.labels().hashCode()).nextDouble();
            Series kept = arguments.series(each.labels(), each.dropsName());
            Arrays.setAll(
                    kept.values(),
                    step -> (ratio[step] >= 0 ? place < ratio[step] : place >= 1 + ratio[step])
                            ? each.values()[step]
                            : Series.ABSENT);
            result.add(kept);
        }
        return result;
    }

    private static double[] parameter(Arguments arguments) {
        double[] values = arguments.scalar(0);
        if (Arrays.stream(values).anyMatch(Double::isNaN)) {
            throw Refusals.failed(
                    "The first argument of " + arguments.call().function().name() + " is NaN", "Give it a number.");
        }
        return values;
    }
}
