package io.streamhouse.catalog.history;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.TableName;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * The times at which a table's rows are known: those between the two bounds, both included, but for the gaps.
 *
 * @param gaps ascending
 */
public record KeptTimes(long fromMicros, long toMicros, List<Gap> gaps) {
    /** Of a table with an event time. */
    public static final KeptTimes ANY = new KeptTimes(Long.MIN_VALUE, Long.MAX_VALUE, List.of());

    private static final DateTimeFormatter FORM =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(ZoneOffset.UTC);

    public KeptTimes {
        gaps = List.copyOf(gaps);
    }

    /** Throws {@code TIME_NOT_KEPT}, with the range, unless every time from the one to the other is known. */
    public void require(TableName table, long firstMicros, long lastMicros) {
        for (long micros : new long[] {firstMicros, lastMicros}) {
            if (micros < fromMicros || micros > toMicros) {
                throw new StreamhouseException(
                        ErrorCode.TIME_NOT_KEPT,
                        "The history of " + table + " reaches from " + spell(fromMicros) + " to " + spell(toMicros)
                                + " UTC, and not to " + spell(micros),
                        micros < fromMicros
                                ? "History begins with the table's first copy, and is kept as long as its option history says."
                                : "Ask for a time that has passed. SYNC waits for what the source has committed.");
            }
        }
        for (Gap gap : gaps) {
            if (firstMicros < gap.toMicros() && lastMicros >= gap.fromMicros()) {
                throw new StreamhouseException(
                        ErrorCode.TIME_NOT_KEPT,
                        "The history of " + table + " has a gap from " + spell(gap.fromMicros()) + " until "
                                + spell(gap.toMicros()) + " UTC",
                        "The table's changes were not followed then. Ask for a time outside the gap, from "
                                + spell(fromMicros) + " to " + spell(toMicros) + ".");
            }
        }
    }

    private static String spell(long micros) {
        return FORM.format(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }
}
