package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.series.Samples;
import java.util.Arrays;

/** The samples of one series in the range of one step, of which there is at least one. It is moved on from step to step. */
final class Window {
    final Edge edge;
    final long[] times;
    final double[] values;

    /** The first sample, and the one after the last. With an edge, those within the lookback of the range are among them. */
    int from;

    int to;

    /** The range is open at its start and closed at its end. */
    long start;

    long end;
    int step;

    Window(Samples samples, Edge edge) {
        this.edge = edge;
        times = samples.times();
        values = samples.values();
    }

    int size() {
        return to - from;
    }

    long time(int index) {
        return times[from + index];
    }

    double value(int index) {
        return values[from + index];
    }

    /** The index of the last sample that is not after the time, or -1. */
    int upTo(long time) {
        int found = Arrays.binarySearch(times, from, to, time);
        return (found >= 0 ? found : -found - 2) - from;
    }

    /** The value of the sample before the time, or if smoothed, one on the line to the next. Before all samples it is the first. */
    double valueAt(long time, boolean counter) {
        int before = upTo(time);
        if (before < 0 || edge != Edge.SMOOTHED || before == size() - 1 || time(before) == time) {
            return value(Math.max(0, before));
        }
        double next = value(before + 1);
        double base = counter && next < value(before) ? 0 : value(before);
        return base + (next - base) * (time - time(before)) / (time(before + 1) - time(before));
    }
}
