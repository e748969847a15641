package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Series;

/** How a series changes over a range. */
final class Trends {
    /** A series that comes this near to an end of the range, in mean gaps between its samples, is taken to go on beyond it. */
    private static final double NEAR = 1.1;

    private Trends() {}

    /** The change over the whole range, extrapolated from the samples. A counter that falls has started again from zero. */
    static double change(Window window, boolean counter, boolean perSecond) {
        double seconds = perSecond ? (window.end - window.start) / 1000.0 : 1;
        if (window.edge != Edge.NOTHING) {
            double change = betweenEdges(window, counter);
            return Series.isAbsent(change) ? change : change / seconds;
        }
        int last = window.size() - 1;
        if (last == 0) {
            return Series.ABSENT;
        }
        double first = window.value(0);
        double change = window.value(last) - first;
        double[] values = window.values;
        for (int at = window.from + 1; counter && at < window.to; at++) {
            if (values[at] < values[at - 1]) {
                change += values[at - 1];
            }
        }
        double sampled = (window.time(last) - window.time(0)) / 1000.0;
        double gap = sampled / last;
        double before = reach(window.time(0) - window.start, gap);
        if (counter && change > 0 && first >= 0) {
            double toZero = sampled * (first / change);
            before = toZero < before ? toZero : before;
        }
        return change * ((sampled + before + reach(window.end - window.time(last), gap)) / sampled / seconds);
    }

    private static double reach(long millisToEnd, double gap) {
        double seconds = millisToEnd / 1000.0;
        return seconds >= gap * NEAR ? gap / 2 : seconds;
    }

    private static double betweenEdges(Window window, boolean counter) {
        if (window.time(window.size() - 1) <= window.start || window.time(0) > window.end) {
            return Series.ABSENT;
        }
        double previous = window.valueAt(window.start, counter);
        double right = window.valueAt(window.end, counter);
        double change = right - previous;
        int last = window.upTo(window.end - 1);
        for (int at = window.upTo(window.start) + 1; counter && at <= last + 1; at++) {
            double next = at > last ? right : window.value(at);
            change += next < previous ? previous : 0;
            previous = next;
        }
        return change;
    }

    /** Between the last two samples. As a rate, it is a counter's. */
    static double lastChange(Window window, boolean rate) {
        int last = window.size() - 1;
        if (last == 0) {
            return Series.ABSENT;
        }
        double now = window.value(last);
        double before = window.value(last - 1);
        return rate
                ? (now < before ? now : now - before) / ((window.time(last) - window.time(last - 1)) / 1000.0)
                : now - before;
    }

    /** How many samples differ from the one before, or only fall below it. */
    static double steps(Window window, boolean onlyFalls) {
        int anchor = window.upTo(window.start);
        int count = 0;
        for (int at = Math.max(0, anchor) + 1; at < window.size(); at++) {
            double now = window.value(at);
            double before = window.value(at - 1);
            count += (onlyFalls ? now < before : now != before && !(Double.isNaN(now) && Double.isNaN(before))) ? 1 : 0;
        }
        return anchor == window.size() - 1 ? Series.ABSENT : count;
    }

    static double slope(Window window) {
        return window.size() < 2 ? Series.ABSENT : Line.through(window, window.time(0)).slope;
    }

    static double prediction(Window window, long now, double seconds) {
        if (window.size() < 2) {
            return Series.ABSENT;
        }
        Line line = Line.through(window, now);
        return line.slope * seconds + line.height;
    }

    /** By least squares, with its height at an origin and its slope per second. */
    private record Line(double height, double slope) {
        static Line through(Window window, long origin) {
            Sum x = new Sum();
            Sum y = new Sum();
            Sum xy = new Sum();
            Sum xx = new Sum();
            boolean level = Double.isFinite(window.value(0));
            int count = window.size();
            for (int at = 0; at < count; at++) {
                double seconds = (window.time(at) - origin) / 1000.0;
                level &= window.value(at) == window.value(0);
                x.add(seconds);
                y.add(window.value(at));
                xy.add(seconds * window.value(at));
                xx.add(seconds * seconds);
            }
            double slope = (xy.value() - x.value() * y.value() / count) / (xx.value() - x.value() * x.value() / count);
            return level
                    ? new Line(window.value(0), 0)
                    : new Line(y.value() / count - slope * x.value() / count, slope);
        }
    }

    /** Holt's linear method. */
    static double smoothed(Window window, double smoothing, double trending) {
        if (smoothing <= 0 || smoothing >= 1 || trending <= 0 || trending >= 1) {
            throw Refusals.failed(
                    "A factor of double_exponential_smoothing is not between 0 and 1", "Give two such as 0.5.");
        }
        if (window.size() < 2) {
            return Series.ABSENT;
        }
        double level = window.value(0);
        double trend = window.value(1) - level;
        for (int at = 1; at < window.size(); at++) {
            double next = smoothing * window.value(at) + (1 - smoothing) * (level + trend);
            trend = trending * (next - level) + (1 - trending) * trend;
            level = next;
        }
        return level;
    }
}
