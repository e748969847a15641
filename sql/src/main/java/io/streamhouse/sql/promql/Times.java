package io.streamhouse.sql.promql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.series.Grid;

/** The times that a query is asked for, in milliseconds since 1970. An instant query has a step of 0. */
public record Times(long start, long end, long step) {
    private static final int MOST_STEPS = 11_000;

    public static Times instant(long time) {
        return new Times(time, time, 0);
    }

    public static Times range(long start, long end, long step) {
        if (end < start) {
            throw invalid("The end is before the start", "Swap them.");
        }
        if (step <= 0) {
            throw invalid("The step is less than a millisecond", "Give one such as 15s.");
        }
        if ((end - start) / step > MOST_STEPS) {
            throw invalid("The query has more than " + MOST_STEPS + " steps", "Take a longer step.");
        }
        return new Times(start, end, step);
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_REQUEST, message, hint);
    }

    public boolean isInstant() {
        return step == 0;
    }

    public Grid grid() {
        return new Grid(start, step, isInstant() ? 1 : (int) ((end - start) / step + 1));
    }
}
