package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The functions of classic histograms, whose buckets are series with the label {@code le}. */
final class Histograms {
    private static final String BOUND = "le";

    private interface Measure {
        double of(Histogram histogram, int step);
    }

    private record Bucket(double bound, Series counts) {}

    private final Arguments arguments;
    private final Map<Labels, List<Bucket>> histograms = new LinkedHashMap<>();

    private Histograms(Arguments arguments, int index) {
        this.arguments = arguments;
        for (Series each : arguments.vector(index)) {
            OptionalDouble bound = Numbers.parse(each.labels().get(BOUND));
            if (bound.isPresent()) {
                histograms
                        .computeIfAbsent(
                                each.labels().keeping(name -> !name.equals(BOUND)), labels -> new ArrayList<>())
                        .add(new Bucket(bound.getAsDouble(), each));
            } else {
                arguments
                        .evaluator()
                        .warn("A series whose label le is not a number was left out of "
                                + arguments.call().function().name());
            }
        }
        histograms.values().forEach(buckets -> buckets.sort(Comparator.comparingDouble(Bucket::bound)));
    }

    static List<Series> quantile(Arguments arguments) {
        double[] quantile = arguments.quantile(0);
        return new Histograms(arguments, 1).measure((histogram, step) -> histogram.quantile(quantile[step]));
    }

    static List<Series> fraction(Arguments arguments) {
        double[] lower = arguments.scalar(0);
        double[] upper = arguments.scalar(1);
        return new Histograms(arguments, 2).measure((histogram, step) -> histogram.fraction(lower[step], upper[step]));
    }

    static List<Series> quantiles(Arguments arguments) {
        Histograms histograms = new Histograms(arguments, 0);
        List<Series> result = new ArrayList<>();
        for (int index = 2; index < arguments.count(); index++) {
            double[] quantile = arguments.quantile(index);
            for (Series each : histograms.measure((histogram, step) -> histogram.quantile(quantile[step]))) {
                Map<Double, Series> labelled = new LinkedHashMap<>();
                for (int step = 0; step < quantile.length; step++) {
                    Series target = labelled.computeIfAbsent(
                            quantile[step],
                            value -> arguments.series(
                                    each.labels().with(arguments.label(1), Numbers.label(value)), true));
                    target.values()[step] = each.values()[step];
                }
                result.addAll(labelled.values());
            }
        }
        return Series.merged(result);
    }

    private List<Series> measure(Measure measure) {
        List<Series> result = new ArrayList<>();
        histograms.forEach((labels, buckets) -> {
            Series series = arguments.series(labels, true);
            Histogram histogram = new Histogram(buckets.size());
            for (int step = 0; step < arguments.grid().count(); step++) {
                histogram.clear();
                for (Bucket bucket : buckets) {
                    if (bucket.counts.has(step)) {
                        histogram.add(bucket.bound, bucket.counts.values()[step]);
                    }
                }
                series.values()[step] = histogram.isEmpty() ? Series.ABSENT : measure.of(histogram, step);
            }
            result.add(series);
        });
        return result;
    }
}
