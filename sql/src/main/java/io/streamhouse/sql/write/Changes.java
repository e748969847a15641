package io.streamhouse.sql.write;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one statement on their way to a table. They are gathered in key order, then checked against the stored
 * rows, and only then written, so a statement that breaks a rule has written nothing. Any number fits in bounded memory.
 */
public final class Changes implements AutoCloseable {
    private static final int FEWEST_LOOKUPS = 4;
    private static final int MOST_LOOKUPS = 2048;
    private static final long LOOKUP_BYTES = 2 << 20;

    private final NativeTable table;
    private final TableSchema schema;
    private final Scratch scratch;
    private final Queries queries;
    private final Runnable checkCancelled;
    private final BitSet given = new BitSet();
    private final Edits edits;
    private final Edits writes;
    private String placeName = "row";
    private long writeCount;
    private long duplicates;
    private boolean distinctKeys;

    public Changes(NativeTable table, Scratch scratch, Queries queries, Runnable checkCancelled) {
        this.table = table;
        this.scratch = scratch;
        this.queries = queries;
        this.checkCancelled = checkCancelled;
        schema = table.schema();
        edits = new Edits(schema, scratch);
        writes = new Edits(schema, scratch);
    }

    /** Gathers rows that have values for these columns, as {@link DataType} describes them. */
    public void insert(List<Integer> columns, RowSource rows, boolean upsert) {
        if (upsert && schema.keyless()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    table.name() + " has no primary key, so no row can be upserted",
                    "Insert the rows instead.");
        }
        Action action = upsert ? Action.UPSERT : Action.INSERT;
        placeName = rows.placeName();
        gives(columns);
        IntPredicate keyByDefault = index -> schema.key().contains(index) && !columns.contains(index);
        boolean waits = IntStream.range(0, table.rules().size()).anyMatch(keyByDefault);
        // The query for the keys' defaults can only run once that for the rows has ended.
        try (Edits waiting = new Edits(schema, scratch)) {
            for (@Nullable Object[] values = rows.next(); values != null; values = rows.next()) {
                checkCancelled.run();
                @Nullable Object[] row = spread(columns, values);
                if (waits) {
                    waiting.add(Edits.IN_ORDER, action, row, rows.place());
                } else {
                    add(action, row, rows.place());
                }
            }
            Defaults keys = new Defaults(table, keyByDefault, queries);
            waiting.edits().forEachRemaining(edit -> {
                keys.accept(edit.row());
                add(action, edit.row(), edit.place());
            });
        }
    }

    /** Gathers the rows of a load. */
    public void load(List<Integer> columns, RowSource rows, TableLoader.Load load) {
        distinctKeys = load.distinctKeys() && table.version() < 0 && table.eventTime() < 0;
        insert(columns, rows, load.upsert());
    }

    /** Says which columns the edits have values for, besides the key. */
    void gives(List<Integer> columns) {
        columns.forEach(given::set);
        schema.key().forEach(given::set);
    }

    /** A whole row with the values in these columns. */
    @Nullable
    Object[] spread(List<Integer> columns, @Nullable Object[] values) {
        @Nullable Object[] row = new Object[schema.columns().size()];
        for (int at = 0; at < columns.size(); at++) {
            row[columns.get(at)] = values[at];
        }
        return row;
    }

    void add(Action action, @Nullable Object[] row, long place) {
        addRanked(action, row, action.removes() ? 0 : 1, place);
    }

    /** The edits of one key apply by their rank, which is not negative, and within it in the order in which they came. */
    void addRanked(Action action, @Nullable Object[] row, long rank, long place) {
        checkCancelled.run();
        if (awaitsKey(action)) {
            edits.add(Edits.IN_ORDER, action, row, place);
            return;
        }
        for (int index : schema.key()) {
            Object value = row[index];
            if (value == null) {
                throw KeyRules.missing(table, index, placeName + " " + place);
            }
            // Zero has two signs, and is one key.
            if (value instanceof Double wide) {
                row[index] = wide + 0.0;
            } else if (value instanceof Float narrow) {
                row[index] = narrow + 0.0f;
            }
        }
        byte[] key = Key.of(schema, row).bytes();
        edits.add(
                ByteBuffer.allocate(key.length + Long.BYTES)
                        .put(key)
                        .putLong(rank)
                        .array(),
                action,
                row,
                place);
    }

    private boolean awaitsKey(Action action) {
        return schema.keyless() && action == Action.INSERT;
    }

    /**
     * Applies the table's rules to what was gathered, and returns how many rows it affects.
     *
     * @param stored null for a table without rows; nobody else may write to it until these changes are written
     */
    public long check(@Nullable HotTable stored) {
        Object time = eventTimeByDefault();
        KeyRules.Statement statement = new KeyRules.Statement(
                table, given, new Defaults(table, index -> !given.get(index), queries), placeName, this::write);
        Iterator<Edits.Edit> all = edits.edits();
        long affected = 0;
        KeyRules rules = null;
        Key key = null;
        long lastPlace = 0;
        for (int size = FEWEST_LOOKUPS; all.hasNext(); ) {
            checkCancelled.run();
            List<Edits.Edit> batch = new ArrayList<>();
            long bytes = 0;
            while (batch.size() < size && bytes < LOOKUP_BYTES && all.hasNext()) {
                Edits.Edit edit = all.next();
                batch.add(edit);
                bytes += writes.sizeOf(edit.row());
            }
            boolean unkeyed = awaitsKey(batch.get(0).action());
            List<@Nullable Version> found = stored == null || unkeyed
                    ? Collections.nCopies(batch.size(), null)
                    : stored.lookupAll(batch.stream().map(Edits.Edit::row).toList());
            for (int at = 0; at < batch.size(); at++) {
                Edits.Edit edit = batch.get(at);
                Version version = found.get(at);
                bytes += version == null ? 0 : writes.sizeOf(version.values());
                Key next = unkeyed ? null : Key.of(schema, edit.row());
                if (rules == null || next == null || !Objects.equals(next, key)) {
                    finish(rules);
                    rules = new KeyRules(statement, version == null || version.tombstone() ? null : version.values());
                    key = next;
                } else if (distinctKeys) {
                    throw new StreamhouseException(
                            ErrorCode.DUPLICATE_KEY,
                            "The key " + table.keyOf(edit.row()) + " is in both " + placeName + " " + lastPlace
                                    + " and " + placeName + " " + edit.place(),
                            "Nothing was loaded. Choose a --key that tells the rows apart, or add --last-wins to keep the last row of each key.");
                }
                lastPlace = edit.place();
                if (time != null) {
                    edit.row()[table.eventTime()] = time;
                }
                affected += rules.apply(edit.action(), edit.row(), edit.place()) ? 1 : 0;
            }
            // How large the stored rows are is only known from those before them.
            size = (int) Math.max(
                    FEWEST_LOOKUPS, Math.min(Math.min(2L * size, MOST_LOOKUPS), batch.size() * LOOKUP_BYTES / bytes));
        }
        finish(rules);
        return affected;
    }

    /**
     * The one event time of all rows, if it is left to a default such as {@code now()}. Stored rows get it too, since with
     * their own time the new values would show in the past.
     */
    private @Nullable Object eventTimeByDefault() {
        int column = table.eventTime();
        if (column < 0
                || given.get(column)
                || table.rules().get(column).defaultValue().kind() != Expression.Kind.COMPUTED) {
            return null;
        }
        Object time =
                new Defaults(table, index -> index == column, queries).sample(1).get(0)[column];
        given.set(column, time != null);
        return time;
    }

    private static void finish(@Nullable KeyRules rules) {
        if (rules != null) {
            rules.finish();
        }
    }

    private void write(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        Action action = after == null ? Action.DELETE : before == null ? Action.INSERT : Action.UPDATE;
        if (table.stream() != null) {
            if (action != Action.INSERT) {
                throw StreamDefinitions.appendOnly(table.name());
            }
            EntryRows.requireFit(table, requireNonNull(after));
        }
        writes.add(Edits.IN_ORDER, action, after == null ? requireNonNull(before) : after, 0);
        writeCount++;
    }

    /** How many writes {@link #check} came to. */
    public long writeCount() {
        return writeCount;
    }

    /** In a table without a key, new rows are numbered from {@link #writeCount} before the stamp's position up to it. */
    public void writeTo(TableWriter writer, Stamp stamp) {
        long rowId = stamp.position() - writeCount;
        for (Iterator<Edits.Edit> all = writes.edits(); all.hasNext(); ) {
            checkCancelled.run();
            Edits.Edit write = all.next();
            @Nullable Object[] row = write.row();
            if (awaitsKey(write.action()) && row[row.length - 1] == null) {
                row[row.length - 1] = ++rowId;
            }
            switch (write.action()) {
                case INSERT -> writer.insert(row, stamp);
                case DELETE -> writer.delete(row, stamp);
                default -> writer.update(row, row, stamp);
            }
        }
    }

    /** For a stream, instead of {@link #writeTo}. The taker says whether the row was new, or a duplicate. */
    public void appendTo(Predicate<@Nullable Object[]> taker) {
        for (Iterator<Edits.Edit> all = writes.edits(); all.hasNext(); ) {
            checkCancelled.run();
            duplicates += taker.test(all.next().row()) ? 0 : 1;
        }
    }

    /** How many rows {@link #appendTo} left out. */
    public long duplicates() {
        return duplicates;
    }

    @Override
    public void close() {
        try (edits) {
            writes.close();
        }
    }
}
