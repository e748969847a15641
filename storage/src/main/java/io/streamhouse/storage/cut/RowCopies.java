package io.streamhouse.storage.cut;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.row.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table that has no key as a bag of rows. Equal rows share a digest and are numbered from 1 without a hole, so a
 * change adds or removes the highest copy. Changes wait here until many can be counted in one request.
 */
public final class RowCopies {
    private static final String DIGEST = "_row_digest";
    private static final String COPY = "_row_copy";
    private static final int MOST_CHANGES = 8192;

    /** Below the limit on a row, so that a row past that fails the call that brought it. */
    private static final int MOST_BYTES = 1 << 20;

    /** Takes a change whose row has its key. */
    interface Receiver {
        void accept(@Nullable Object[] row, boolean added, Stamp stamp);
    }

    @SuppressWarnings("ArrayRecordComponent") // Nobody else has the row.
    private record Change(@Nullable Object[] row, Count count, boolean added, Stamp stamp) {}

    /** The search for how many copies of a row are stored: doubling until one is missing, then halving. */
    private static final class Count {
        private final UUID digest;
        private long present;
        private long missing = Long.MAX_VALUE;

        Count(UUID digest) {
            this.digest = digest;
        }

        long probe() {
            return missing == Long.MAX_VALUE ? Math.max(1, present * 2) : (present + missing) / 2;
        }
    }

    private final TableSchema schema;
    private final RowDigest digests = new RowDigest();
    private final List<Change> changes = new ArrayList<>();
    private final Map<UUID, Count> counts = new HashMap<>();
    private long settledBytes;

    RowCopies(TableSchema schema) {
        this.schema = schema;
    }

    /** The schema for these columns, with which a {@link TableWriter} takes whole rows and makes up their keys. */
    public static TableSchema schema(List<Column> columns) {
        List<Column> all = new ArrayList<>(columns);
        all.add(new Column(0, unused(DIGEST, columns), DataType.Primitive.UUID));
        all.add(new Column(0, unused(COPY, columns), DataType.Primitive.BIGINT));
        return new TableSchema(all, List.of(columns.size(), columns.size() + 1), true);
    }

    private static String unused(String name, List<Column> columns) {
        return columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name))
                ? unused(name + "_", columns)
                : name;
    }

    /** Whether the keys are digests of the values, so that any change of columns needs a new copy. */
    public static boolean keeps(TableSchema schema) {
        return schema.keyless() && schema.keyColumns().get(0).name().startsWith(DIGEST);
    }

    /** Returns whether it is time to {@link #settle}. */
    boolean hold(@Nullable Object[] row, boolean added, Stamp stamp) {
        int width = schema.key().get(0);
        Count count = counts.computeIfAbsent(digests.of(row, width), Count::new);
        changes.add(new Change(Arrays.copyOf(row, width + 2), count, added, stamp));
        return changes.size() >= MOST_CHANGES || digests.bytes() - settledBytes >= MOST_BYTES;
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** Passes the held changes on, in order. The table must have every earlier write. */
    void settle(HotTable table, Receiver receiver) {
        count(table);
        for (Change change : changes) {
            Count count = change.count();
            if (!change.added() && count.present == 0) {
                throw new DivergedException("the source changed a row that the replica does not have");
            }
            long copy = change.added() ? ++count.present : count.present--;
            receiver.accept(keyed(change.row(), count.digest, copy), change.added(), change.stamp());
        }
        changes.clear();
        counts.clear();
        settledBytes = digests.bytes();
    }

    private void count(HotTable table) {
        List<Count> open = new ArrayList<>(counts.values());
        @Nullable Object[] blank = new Object[schema.columns().size()];
        while (!open.isEmpty()) {
            BitSet found = table.contains(open.stream()
                    .map(each -> Key.of(schema, keyed(blank, each.digest, each.probe())))
                    .toList());
            for (int index = 0; index < open.size(); index++) {
                Count count = open.get(index);
                if (found.get(index)) {
                    count.present = count.probe();
                } else {
                    count.missing = count.probe();
                }
            }
            open.removeIf(count -> count.present + 1 == count.missing);
        }
    }

    private static @Nullable Object[] keyed(@Nullable Object[] row, UUID digest, long copy) {
        row[row.length - 2] = digest;
        row[row.length - 1] = copy;
        return row;
    }
}
