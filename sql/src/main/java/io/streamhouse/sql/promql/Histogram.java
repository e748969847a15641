package io.streamhouse.sql.promql;

/** The cumulative buckets of one classic histogram at one time, in order of their upper bounds. It is filled again for each step. */
final class Histogram {
    /** Counts that differ by less than this part of their sum differ by rounding alone. */
    private static final double ROUNDING = 1e-12;

    private final double[] bounds;
    private final double[] counts;
    private int size;

    Histogram(int mostBuckets) {
        bounds = new double[mostBuckets];
        counts = new double[mostBuckets];
    }

    void clear() {
        size = 0;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** One bound may be spelt in several ways, whose counts add up. */
    void add(double bound, double count) {
        if (size > 0 && bounds[size - 1] == bound) {
            counts[size - 1] += count;
        } else {
            bounds[size] = bound;
            counts[size++] = count;
        }
    }

    private boolean isWhole() {
        return bounds[size - 1] == Double.POSITIVE_INFINITY;
    }

    /** Observations are taken to be spread evenly within their bucket. */
    double quantile(double quantile) {
        if (!Statistics.isQuantile(quantile)) {
            return Statistics.outOfRange(quantile);
        }
        for (int at = 1; at < size; at++) {
            if (counts[at] < counts[at - 1] || areClose(counts[at], counts[at - 1])) {
                counts[at] = counts[at - 1];
            }
        }
        if (!isWhole() || size < 2 || counts[size - 1] == 0) {
            return Double.NaN;
        }
        double rank = quantile * counts[size - 1];
        int bucket = 0;
        for (int beyond = size - 1; bucket < beyond; ) {
            int middle = (bucket + beyond) >>> 1;
            if (counts[middle] >= rank) {
                beyond = middle;
            } else {
                bucket = middle + 1;
            }
        }
        if (bucket == size - 1) {
            return bounds[size - 2];
        }
        if (bucket == 0) {
            return bounds[0] <= 0 ? bounds[0] : bounds[0] * (rank / counts[0]);
        }
        double share = (rank - counts[bucket - 1]) / (counts[bucket] - counts[bucket - 1]);
        return bounds[bucket - 1] + (bounds[bucket] - bounds[bucket - 1]) * share;
    }

    private static boolean areClose(double one, double other) {
        return Math.abs(one - other) / Math.min(Math.abs(one) + Math.abs(other), Double.MAX_VALUE) < ROUNDING;
    }

    double fraction(double lower, double upper) {
        double total = counts[size - 1];
        if (!isWhole() || total == 0 || Double.isNaN(lower) || Double.isNaN(upper)) {
            return Double.NaN;
        }
        return lower >= upper ? 0 : (Math.min(total, below(upper)) - Math.min(total, below(lower))) / total;
    }

    private double below(double value) {
        double start = bounds[0] > 0 ? 0 : Double.NEGATIVE_INFINITY;
        double before = 0;
        for (int at = 0; at < size && start < value; at++) {
            if (value < bounds[at]) {
                return Double.isInfinite(start)
                        ? counts[at]
                        : before + (counts[at] - before) * (value - start) / (bounds[at] - start);
            }
            start = bounds[at];
            before = counts[at];
        }
        return before;
    }
}
