package io.streamhouse.sql.write;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one statement makes of one key: takes its edits in order, and gives the writes that the hot tier needs. */
final class KeyRules {
    /** Takes a write. Either row may be absent. */
    interface Writes {
        void add(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after);
    }

    /**
     * What all keys of a statement share.
     *
     * @param given the columns that edits have values for
     * @param defaults fills the others in a row that is new
     */
    record Statement(
            NativeTable table,
            BitSet given,
            Consumer<@Nullable Object[]> defaults,
            String placeName,
            Writes writes,
            int version,
            int eventTime) {
        Statement(
                NativeTable table,
                BitSet given,
                Consumer<@Nullable Object[]> defaults,
                String placeName,
                Writes writes) {
            this(table, given, defaults, placeName, writes, table.version(), table.eventTime());
        }
    }

    private final Statement statement;
    private final NativeTable table;
    /** The key's row as the writes so far leave it, which is behind {@link #current} until {@link #finish}. */
    private @Nullable Object @Nullable [] written;

    private @Nullable Object @Nullable [] current;
    private @Nullable Action last;
    private long lastPlace;

    KeyRules(Statement statement, @Nullable Object @Nullable [] stored) {
        this.statement = statement;
        table = statement.table();
        written = stored;
        current = stored;
    }

    /** Returns whether the edit counts as an affected row. In a statement, those that remove the row come first. */
    boolean apply(Action action, @Nullable Object[] values, long place) {
        requireAllowed(action, values, place);
        last = action;
        lastPlace = place;
        @Nullable Object[] before = current;
        if (action.removes() || (action == Action.UPDATE && before == null)) {
            current = null;
            return action == Action.DELETE && before != null;
        }
        @Nullable Object[] row = complete(before, values, place);
        if (before != null && isLower(statement.version(), row, before)) {
            return false;
        }
        if (before != null && isLower(statement.eventTime(), row, before)) {
            requireNothingFromLater(action, row, place);
        } else {
            current = row;
        }
        if (statement.eventTime() >= 0) {
            // History takes every version from the changelog, so a late one passes through the hot row.
            write(row);
        }
        return true;
    }

    void finish() {
        write(current);
    }

    private void write(@Nullable Object @Nullable [] row) {
        if (!Arrays.deepEquals(written, row)) {
            statement.writes().add(written, row);
            written = row;
        }
    }

    private void requireAllowed(Action action, @Nullable Object[] values, long place) {
        if (action == Action.INSERT && current != null) {
            String problem = last == Action.INSERT
                    ? " is in both " + statement.placeName() + " " + lastPlace + " and "
                    : " is already in " + table.name() + ", and again in ";
            throw new StreamhouseException(
                    ErrorCode.DUPLICATE_KEY,
                    "The key " + table.keyOf(values) + problem + statement.placeName() + " " + place,
                    "Nothing was written. To replace the row that has a key, upsert it.");
        }
        if ((action == Action.UPDATE || action == Action.LEAVE) && (last == Action.UPDATE || last == Action.LEAVE)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The row with " + table.keyOf(values) + " would be updated twice",
                    "Make each row match at most one row of the other tables.");
        }
    }

    private @Nullable Object[] complete(@Nullable Object @Nullable [] before, @Nullable Object[] values, long place) {
        @Nullable Object[] row = before == null ? values.clone() : before.clone();
        if (before == null) {
            statement.defaults().accept(row);
        } else {
            statement.given().stream().forEach(index -> row[index] = values[index]);
        }
        for (int index = 0; index < table.rules().size(); index++) {
            if (row[index] == null && table.rules().get(index).notNull()) {
                throw missing(table, index, statement.placeName() + " " + place);
            }
        }
        return row;
    }

    static StreamhouseException missing(NativeTable table, int column, String place) {
        return new StreamhouseException(
                ErrorCode.INVALID_VALUE,
                "The column " + table.columns().get(column).name() + " of " + table.name()
                        + " cannot be NULL, but is in " + place,
                "Nothing was written. Give the column a value.");
    }

    /** A late version that borrowed from the current row would put the future into the past. */
    private void requireNothingFromLater(Action action, @Nullable Object[] row, long place) {
        boolean borrows = IntStream.range(0, row.length)
                .anyMatch(index -> !statement.given().get(index) && row[index] != null);
        if (borrows || action == Action.UPDATE) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_VALUE,
                    "The version of " + table.keyOf(row) + " in " + statement.placeName() + " " + place
                            + " is older than the current one, and would take values from it",
                    "Nothing was written. Upsert a late version with all its columns.");
        }
    }

    private static boolean isLower(int column, @Nullable Object[] row, @Nullable Object[] other) {
        if (column < 0) {
            return false;
        }
        Number left = (Number) requireNonNull(row[column]);
        Number right = (Number) requireNonNull(other[column]);
        return left instanceof BigDecimal decimal
                ? decimal.compareTo((BigDecimal) right) < 0
                : left.longValue() < right.longValue();
    }
}
