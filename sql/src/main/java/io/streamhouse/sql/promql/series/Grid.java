package io.streamhouse.sql.promql.series;

/** The times at which an expression is evaluated, in milliseconds since 1970. An instant query has one, and no step. */
public record Grid(long start, long step, int count) {
    /** No time is further from 1970, so sums of times and durations cannot overflow. */
    public static final long FURTHEST_MILLIS = 1L << 53;

    public static Grid at(long millis) {
        return new Grid(millis, 0, 1);
    }

    public long time(int index) {
        return start + index * step;
    }

    public long last() {
        return time(count - 1);
    }
}
