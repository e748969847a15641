package io.streamhouse.sql.temporal;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.Gap;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.KeptTimes;
import io.streamhouse.sql.SqlText;
import java.util.Optional;

/** Fails a query at the first row whose time a joined table's history does not hold. */
public final class KeptCheck {
    private static final String START = "The history of ";
    private static final String NOT_YET = " has not yet reached ";

    private KeptCheck() {}

    /** The error that one of DuckDB's messages stands for, if the check raised it. */
    public static Optional<StreamhouseException> failure(String message) {
        String hint = "A point-in-time join needs the table's rows at every row's time."
                + " Leave out the other rows in a subquery, or make their time NULL with CASE to keep them without a match.";
        return message.startsWith(START)
                ? Optional.of(new StreamhouseException(ErrorCode.TIME_NOT_KEPT, message, hint))
                : Optional.empty();
    }

    /** Whether the check met a time that was later than the table's cut. */
    public static boolean wasEarly(StreamhouseException failure) {
        return failure.code() == ErrorCode.TIME_NOT_KEPT
                && String.valueOf(failure.getMessage()).contains(NOT_YET);
    }

    /** An expression that gives the result, unless the time, in microseconds, is not kept. A NULL time passes. */
    static String guard(HistoryPlan plan, String micros, String result) {
        KeptTimes kept = plan.kept();
        if (kept.equals(KeptTimes.ANY)) {
            return result;
        }
        String range = START + plan.table().name() + " reaches from " + VersionQueries.spell(kept.fromMicros()) + " to "
                + VersionQueries.spell(kept.toMicros()) + " UTC, and";
        StringBuilder cases = new StringBuilder("CASE");
        cases.append(when(
                micros + " NOT BETWEEN " + kept.fromMicros() + " AND " + kept.toMicros(),
                "CASE WHEN " + micros + " < " + kept.fromMicros() + " THEN " + SqlText.string(range + " not back to ")
                        + " ELSE " + SqlText.string(range + NOT_YET) + " END",
                micros));
        for (Gap gap : kept.gaps()) {
            cases.append(when(
                    micros + " BETWEEN " + gap.fromMicros() + " AND " + (gap.toMicros() - 1),
                    SqlText.string(range + " has a gap from " + VersionQueries.spell(gap.fromMicros()) + " until "
                            + VersionQueries.spell(gap.toMicros()) + ", around "),
                    micros));
        }
        return cases + " ELSE " + result + " END";
    }

    private static String when(String condition, String message, String micros) {
        return " WHEN " + condition + " THEN error(" + message + " || CASE WHEN abs(" + micros + ") < "
                + VersionQueries.LAST_MICROS + " THEN CAST(make_timestamp(" + micros
                + ") AS VARCHAR) ELSE 'infinity' END)";
    }
}
