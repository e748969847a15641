package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.write.Change;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.row.Version;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gathers an engine's batch, whose inserts, upserts and deletes apply to each key in their order. */
public final class BatchRows {
    private static final List<Change> CHANGES = List.of(Change.values());
    /** Follows a key in the order of edits. What is undone comes before it, the latest change first. */
    private static final long AFTER_UNDOING = Long.MAX_VALUE;

    private final NativeTable table;
    private final WriteTarget target;
    private final List<Integer> columns;
    private final Changes changes;

    public BatchRows(NativeTable table, WriteTarget target, boolean numbersRows, Changes changes) {
        this.table = table;
        this.target = target;
        this.changes = changes;
        columns = columns(table, target, numbersRows);
    }

    /**
     * Where the writer's columns are in the table now.
     *
     * @param numbersRows whether it is the one writer of a table without a key, and gives the rows their hidden key itself
     */
    public static List<Integer> columns(NativeTable table, WriteTarget target, boolean numbersRows) {
        List<Column> writable = numbersRows ? table.schema().columns() : table.columns();
        List<Integer> indexes = new ArrayList<>();
        for (Column given : target.columns()) {
            int index = table.schema().indexOf(given.id());
            if (index < 0 || index >= writable.size() || indexes.contains(index)) {
                throw new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        table.name() + " no longer has the column " + given.name(),
                        "Nothing was written. Start the job again with the table's present columns.");
            }
            DataType type = writable.get(index).type();
            if (!type.equals(given.type()) && !Evolution.widens(given.type(), type)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_VALUE,
                        "The column " + given.name() + " of " + table.name() + " is " + type.sql()
                                + ", and the rows have " + given.type().sql(),
                        "Nothing was written. Start the job again with the table's present columns.");
            }
            indexes.add(index);
        }
        return indexes;
    }

    /** Has the batch begin by giving each key that has changed since the point the row that it had there. */
    public void rewind(@Nullable HotTable stored, WriteBatch.Point point, TablePoint now) {
        if (table.schema().keyless() || columns.size() < table.columns().size()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "Only a writer of all the columns of a table with a primary key can take it back",
                    "Nothing was written.");
        }
        if (point.generation() != now.generation() || point.offset() < 0 || point.offset() > now.offset()) {
            throw notKept("it has been replaced since", null);
        }
        try {
            if (stored != null) {
                Changelog.read(stored, point.offset(), now, this::undo);
            }
        } catch (LogLostException e) {
            throw notKept("the hot tier no longer has the changes since", e);
        }
    }

    private void undo(Changelog.Change change) {
        long rank = AFTER_UNDOING - 1 - change.offset();
        Version before = change.before();
        // The row goes first, or its version would win against the older one.
        changes.addRanked(Action.DELETE, change.after().values().clone(), rank, 0);
        if (before != null && !before.tombstone()) {
            changes.addRanked(Action.UPSERT, before.values().clone(), rank, 0);
        }
    }

    private StreamhouseException notKept(String why, @Nullable Throwable cause) {
        return new StreamhouseException(
                ErrorCode.TIME_NOT_KEPT,
                table.name() + " cannot be taken back to the job's checkpoint: " + why,
                "Start the job without its state, and it fills the table afresh.",
                cause);
    }

    public void addAll(RowFrames.Reader frames) {
        Frames rows = new Frames(frames);
        if (!columns.containsAll(table.schema().key())) {
            rows.onlyNew = true;
            changes.insert(columns, rows, false);
            return;
        }
        changes.gives(columns);
        for (@Nullable Object[] values = rows.next(); values != null; values = rows.next()) {
            Action action =
                    switch (rows.change) {
                        case INSERT -> Action.INSERT;
                        case UPSERT -> Action.UPSERT;
                        case DELETE -> Action.DELETE;
                    };
            changes.addRanked(action, changes.spread(columns, values), AFTER_UNDOING, rows.place());
        }
    }

    /** What the frames' encoding can say and the type cannot hold. */
    private static boolean fits(DataType type, @Nullable Object value) {
        if (value instanceof List<?> elements) {
            return elements.stream().allMatch(element -> fits(((DataType.ListOf) type).element(), element));
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.precision() <= ((DataType.Decimal) type).precision();
        }
        if (type == DataType.Primitive.SMALLINT && value instanceof Integer number) {
            return number == number.shortValue();
        }
        if (type == DataType.Primitive.TIME && value instanceof Long micros) {
            return micros >= 0 && micros < TimeUnit.DAYS.toMicros(1);
        }
        return true;
    }

    /** The rows, checked and in the table's types. */
    private final class Frames implements RowSource {
        private final RowFrames.Reader frames;
        private Change change = Change.INSERT;
        private boolean onlyNew;
        private long place;

        Frames(RowFrames.Reader frames) {
            this.frames = frames;
        }

        @Override
        public @Nullable Object @Nullable [] next() {
            place++;
            @Nullable Object[] values;
            try {
                values = frames.next();
                if (values == null) {
                    return null;
                }
                change = CHANGES.get(frames.flags());
            } catch (RuntimeException e) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "Row " + place + " of the batch cannot be read",
                        "Nothing was written.",
                        e);
            }
            if (onlyNew && change != Change.INSERT) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "Rows without a primary key can only be inserted into " + table.name(),
                        "Nothing was written. Write updates and deletes, with their key, to a table that has one.");
            }
            for (int at = 0; at < values.length; at++) {
                values[at] = checked(at, values[at]);
            }
            return values;
        }

        private @Nullable Object checked(int at, @Nullable Object value) {
            DataType given = target.columns().get(at).type();
            Column column = table.schema().columns().get(columns.get(at));
            if (!fits(given, value)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_VALUE,
                        "In row " + place + ", the value of column " + column.name() + " is no " + given.sql(),
                        "Nothing was written.");
            }
            return given.equals(column.type()) ? value : Evolution.widen(value, column.type());
        }

        @Override
        public long place() {
            return place;
        }
    }
}
