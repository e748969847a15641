package io.streamhouse.sql.temporal;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.SqlText;
import java.util.List;

/**
 * What one mention of a table wants of its history.
 *
 * @param table without the suffix
 * @param times the values of the period's times, in microseconds; none if the time differs from row to row
 */
public record Ask(TableReference table, Suffix suffix, Period.Kind kind, List<Long> times) {
    /** What the end of a table's name asks for. */
    public enum Suffix {
        NONE(""),
        HISTORY("$history"),
        CHANGES("$changes");

        private final String text;

        Suffix(String text) {
            this.text = text;
        }

        /** A table may also have such a name itself. */
        public static Suffix of(TableReference written) {
            String name = SqlText.fold(written.table());
            return name.endsWith(HISTORY.text) ? HISTORY : name.endsWith(CHANGES.text) ? CHANGES : NONE;
        }

        public TableReference strip(TableReference written) {
            return new TableReference(
                    written.schema(),
                    written.table().substring(0, written.table().length() - text.length()));
        }
    }

    public Ask {
        if (suffix == Suffix.CHANGES && kind == Period.Kind.AS_OF) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "AS OF does not apply to $changes",
                    "Write \"table$changes\" FOR SYSTEM_TIME BETWEEN time AND time.");
        }
        if (times.size() == 2 && times.get(0) > times.get(1)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The range from " + VersionQueries.spell(times.get(0)) + " to " + VersionQueries.spell(times.get(1))
                            + " UTC ends before it begins",
                    "Give the earlier time first.");
        }
    }

    /** Whether this is the table of a point-in-time join. */
    public boolean isJoined() {
        return kind == Period.Kind.AS_OF && times.isEmpty();
    }

    public HistoryRequest request() {
        return times.isEmpty()
                ? HistoryRequest.all(table)
                : new HistoryRequest(table, first(), Math.max(first(), last()));
    }

    /** The rows of the view that the query reads, from those that {@link VersionQueries} takes. */
    public String view(String versions, HistoryPlan plan) {
        if (isJoined()) {
            return versions;
        }
        if (suffix == Suffix.CHANGES) {
            // What a version replaced before then is no longer known.
            return VersionQueries.changes(
                    versions, plan.schema(), Math.max(first(), plan.kept().fromMicros()), last());
        }
        return VersionQueries.valid(versions, plan.schema(), first(), last(), showsPeriod());
    }

    /** For EXPLAIN. */
    public String describe() {
        String what = suffix == Suffix.CHANGES ? "changes" : "versions";
        if (times.isEmpty()) {
            return isJoined() ? "versions as of each row's time" : "all " + what;
        }
        String first = VersionQueries.spell(times.get(0));
        return times.size() == 1
                ? what + " as of " + first
                : what + " from " + first + " to " + VersionQueries.spell(times.get(1));
    }

    /** Whether each row comes with its period, or with its change. */
    public boolean showsPeriod() {
        return suffix == Suffix.HISTORY || kind != Period.Kind.AS_OF;
    }

    private long first() {
        return times.isEmpty() ? -VersionQueries.OPEN : times.get(0);
    }

    private long last() {
        return times.isEmpty()
                ? VersionQueries.LAST_MICROS
                : times.get(times.size() - 1) - (kind == Period.Kind.FROM_TO ? 1 : 0);
    }
}
