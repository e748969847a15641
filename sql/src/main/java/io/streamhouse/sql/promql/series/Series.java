package io.streamhouse.sql.promql.series;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A value, or {@link #ABSENT}, for each time of a {@link Grid}.
 *
 * @param dropsName whether it loses the metric's name when the query ends. Until then functions can still read that
 */
@SuppressWarnings("ArrayRecordComponent") // Whoever makes a series fills its array, and nobody changes it later.
public record Series(Labels labels, boolean dropsName, double[] values) {
    /** A NaN that no arithmetic on other values gives. */
    private static final long ABSENT_BITS = 0x7FF8_0000_0000_0002L;

    public static final double ABSENT = Double.longBitsToDouble(ABSENT_BITS);

    public static boolean isAbsent(double value) {
        return Double.doubleToRawLongBits(value) == ABSENT_BITS;
    }

    public boolean has(int step) {
        return !isAbsent(values[step]);
    }

    public boolean isEmpty() {
        for (int step = 0; step < values.length; step++) {
            if (has(step)) {
                return false;
            }
        }
        return true;
    }

    public Samples samples(Grid grid) {
        long[] times = new long[values.length];
        Arrays.setAll(times, grid::time);
        return new Samples(labels, dropsName, times, values).withoutMarkers();
    }

    /** Joins those with equal labels, which must not have values at the same time. */
    public static List<Series> merged(List<Series> all) {
        Map<Map.Entry<Labels, Boolean>, Series> merged = new LinkedHashMap<>();
        all.forEach(each -> merged.merge(Map.entry(each.labels, each.dropsName), each, Series::join));
        return new ArrayList<>(merged.values());
    }

    private Series join(Series other) {
        double[] both = values.clone();
        for (int step = 0; step < both.length; step++) {
            if (other.has(step)) {
                if (has(step)) {
                    throw Refusals.failed(
                            "Two series of the result have the same labels, " + Refusals.shown(labels),
                            "Select one metric, or keep a label that tells them apart.");
                }
                both[step] = other.values[step];
            }
        }
        return new Series(labels, dropsName, both);
    }
}
