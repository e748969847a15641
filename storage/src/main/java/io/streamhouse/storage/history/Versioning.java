package io.streamhouse.storage.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.row.Version;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How one generation's changes make versions. The tiering service and every engine go by this.
 *
 * @param startMicros no version begins earlier: a copy's rows are known only from its first cut on
 * @param eventTime the place of the column at which versions begin, or null if they begin with their commits
 */
public record Versioning(long startMicros, @Nullable Integer eventTime) {
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    /** Gives, in the order of the changelog, the versions that its changes from an earlier cut's offset to a point replaced. */
    public void read(HotTable table, long from, TablePoint to, Consumer<PastVersion> versions) {
        Changelog.read(table, from, to, change -> {
            PastVersion version = replacedBy(change);
            if (version != null) {
                versions.accept(version);
            }
        });
    }

    /** Null if the change replaced no row, or one that no query could ever see. */
    public @Nullable PastVersion replacedBy(Changelog.Change change) {
        Version before = change.before();
        Version after = change.after();
        if (before == null || before.tombstone()) {
            return null;
        }
        if (eventTime == null || after.tombstone()) {
            return ended(before.values(), before.timeMicros(), after.timeMicros());
        }
        return new PastVersion(
                before.values(), beginning(before.values(), before.timeMicros()), null, after.timeMicros());
    }

    /** A row that a commit at {@code endMicros} took away, or null if no query could ever see it. */
    public @Nullable PastVersion ended(@Nullable Object[] row, long commitMicros, long endMicros) {
        long from = beginning(row, commitMicros);
        if (eventTime != null) {
            // An event time may lie ahead of the clock, and the version must not end before it begins.
            return new PastVersion(row, from, Math.max(endMicros, from == Long.MAX_VALUE ? from : from + 1), endMicros);
        }
        return from < endMicros ? new PastVersion(row, from, endMicros, endMicros) : null;
    }

    /** When the version of a row begins that was committed at that time. */
    public long beginning(@Nullable Object[] row, long commitMicros) {
        if (eventTime == null) {
            return Math.max(startMicros, commitMicros);
        }
        Object time = requireNonNull(row[eventTime], "an event time is NULL");
        if (time instanceof Integer days) {
            boolean tooFar = Math.abs((long) days) > Long.MAX_VALUE / MICROS_PER_DAY;
            return tooFar ? Integer.signum(days) * Long.MAX_VALUE : days * MICROS_PER_DAY;
        }
        return (Long) time;
    }
}
