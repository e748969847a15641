package io.streamhouse.sql.promql;

import java.util.Arrays;

/** Of the values from one index up to another, of which there is at least one. They serve both across series and over time. */
final class Statistics {
    /** One of them. */
    interface Statistic {
        double of(double[] values, int from, int to);
    }

    private Statistics() {}

    private static Sum total(double[] values, int from, int to, double divisor) {
        Sum sum = new Sum();
        for (int at = from; at < to; at++) {
            sum.add(values[at] / divisor);
        }
        return sum;
    }

    static double sum(double[] values, int from, int to) {
        return total(values, from, to, 1).value();
    }

    static double mean(double[] values, int from, int to) {
        double mean = total(values, from, to, 1).over(to - from);
        if (Double.isFinite(mean)) {
            return mean;
        }
        // The sum may overflow where the mean does not. Scaling by a power of two loses nothing.
        double scale = 0x1p32;
        return total(values, from, to, scale).over(to - from) * scale;
    }

    static double variance(double[] values, int from, int to) {
        Sum mean = new Sum();
        Sum squares = new Sum();
        for (int at = from; at < to; at++) {
            double distance = values[at] - mean.value();
            mean.add(distance / (at - from + 1));
            squares.add(distance * (values[at] - mean.value()));
        }
        return squares.value() / (to - from);
    }

    static double deviation(double[] values, int from, int to) {
        return Math.sqrt(variance(values, from, to));
    }

    static double least(double[] values, int from, int to) {
        return values[placeOfExtreme(values, from, to, -1)];
    }

    static double greatest(double[] values, int from, int to) {
        return values[placeOfExtreme(values, from, to, 1)];
    }

    /** The last place of the greatest value, or with a sign of -1, of the least. NaN counts only if there is nothing else. */
    static int placeOfExtreme(double[] values, int from, int to, int sign) {
        int best = from;
        for (int at = from + 1; at < to; at++) {
            best = sign * values[at] >= sign * values[best] || Double.isNaN(values[best]) ? at : best;
        }
        return best;
    }

    /** Between the two nearest values, where NaN is the least. */
    static double quantile(double quantile, double[] values, int from, int to) {
        if (!isQuantile(quantile)) {
            return outOfRange(quantile);
        }
        double[] sorted = Arrays.copyOfRange(values, from, to);
        Arrays.sort(sorted);
        int count = sorted.length;
        int numbers = count;
        while (numbers > 0 && Double.isNaN(sorted[numbers - 1])) {
            numbers--;
        }
        double rank = quantile * (count - 1);
        int lower = (int) rank;
        double weight = rank - lower;
        // Java sorts NaN last, so the order starts after the numbers and wraps around.
        return sorted[(numbers + lower) % count] * (1 - weight)
                + sorted[(numbers + Math.min(count - 1, lower + 1)) % count] * weight;
    }

    static boolean isQuantile(double quantile) {
        return quantile >= 0 && quantile <= 1;
    }

    static double outOfRange(double quantile) {
        return quantile * Double.POSITIVE_INFINITY;
    }

    static double medianDeviation(double[] values, int from, int to) {
        if (Arrays.stream(values, from, to).anyMatch(Double::isNaN)) {
            return Double.NaN;
        }
        double median = quantile(0.5, values, from, to);
        return quantile(
                0.5,
                Arrays.stream(values, from, to)
                        .map(value -> Math.abs(value - median))
                        .toArray(),
                0,
                to - from);
    }
}
