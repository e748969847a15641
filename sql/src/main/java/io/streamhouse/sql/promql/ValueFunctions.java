package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Series;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.ToIntFunction;

/** The functions of single values that Java's library lacks. */
final class ValueFunctions {
    /** Beyond this, adding 1 to a square changes nothing. */
    private static final double LARGE = 0x1p28;

    private ValueFunctions() {}

    static double asinh(double value) {
        double size = Math.abs(value);
        return Math.copySign(
                size > LARGE
                        ? Math.log(size) + Math.log(2)
                        : Math.log1p(size + size * size / (1 + Math.sqrt(1 + size * size))),
                value);
    }

    static double acosh(double value) {
        double over = value - 1;
        return over < 0
                ? Double.NaN
                : value > LARGE ? Math.log(value) + Math.log(2) : Math.log1p(over + Math.sqrt(over * (over + 2)));
    }

    static double atanh(double value) {
        return (Math.log1p(value) - Math.log1p(-value)) / 2;
    }

    /** Exact for a power of two. */
    static double log2(double value) {
        int exponent = Math.getExponent(value);
        return Math.log(Math.scalb(value, -exponent)) / Math.log(2) + exponent;
    }

    static List<Series> round(Arguments arguments) {
        double[] unit = arguments.count() > 1 ? arguments.scalar(1) : null;
        return arguments.map(arguments.vector(0), (value, step) -> {
            // Dividing by the inverse keeps a multiple of 0.1 short.
            double inverse = unit == null ? 1 : 1 / unit[step];
            return Math.floor(value * inverse + 0.5) / inverse;
        });
    }

    /** The bounds are the arguments at these places; 0 is none. */
    static List<Series> clamp(Arguments arguments, int lowAt, int highAt) {
        double[] lows = lowAt == 0 ? null : arguments.scalar(lowAt);
        double[] highs = highAt == 0 ? null : arguments.scalar(highAt);
        return arguments.map(arguments.vector(0), (value, step) -> {
            double low = lows == null ? Double.NEGATIVE_INFINITY : lows[step];
            double high = highs == null ? Double.POSITIVE_INFINITY : highs[step];
            return high < low ? Series.ABSENT : greater(low, lesser(high, value));
        });
    }

    /** As in Go, an infinity wins even against NaN. */
    static double greater(double one, double other) {
        return one == Double.POSITIVE_INFINITY || other == Double.POSITIVE_INFINITY
                ? Double.POSITIVE_INFINITY
                : Math.max(one, other);
    }

    static double lesser(double one, double other) {
        return -greater(-one, -other);
    }

    static List<Series> scalar(Arguments arguments) {
        List<Series> vector = arguments.vector(0);
        return arguments.generate(Labels.NONE, step -> {
            List<Series> present =
                    vector.stream().filter(each -> each.has(step)).limit(2).toList();
            return present.size() == 1 ? present.get(0).values()[step] : Double.NaN;
        });
    }

    /** Only a selector has the times of its samples. Anything else is as of its step. */
    static List<Series> timestamp(Arguments arguments) {
        return arguments.written(0) instanceof Expression.Selector selector
                ? arguments.map(
                        arguments.evaluator().latest(selector, arguments.grid(), true), (seconds, step) -> seconds)
                : arguments.map(
                        arguments.vector(0), (value, step) -> arguments.grid().time(step) / 1000.0);
    }

    /** A part of the date in UTC, of each value as seconds since 1970, or of the step. What is no date gives NaN. */
    static List<Series> date(Arguments arguments, ToIntFunction<LocalDateTime> part) {
        Arguments.Mapping mapping = (seconds, step) -> Math.abs(seconds) < 0x1p54
                ? part.applyAsInt(LocalDateTime.ofEpochSecond((long) seconds, 0, ZoneOffset.UTC))
                : Double.NaN;
        return arguments.count() == 0
                ? arguments.generate(
                        Labels.NONE, step -> mapping.apply(arguments.grid().time(step) / 1000.0, step))
                : arguments.map(arguments.vector(0), mapping);
    }
}
