package io.streamhouse.server.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.history.Lineage;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.row.Key;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes what is known of rows in any order of time and key, and gives one net change for each time and key, in the feed's order.
 * The changelog and history thus give the same sequence, so a position from one is good in the other. Spills to disk.
 */
final class Steps implements AutoCloseable {
    /** What one entry says of its key at its time. */
    enum Fact {
        /** The row before a write. It counts only if nothing was written earlier in the commit. */
        REPLACED,
        /** The row before the commit. */
        ENDED,
        /** The row after a write, or none. The last counts. */
        WRITTEN,
        /** The row before a later write, or none. The first counts, over all that were written. */
        RESTORED
    }

    /** Where entries go: into the snapshot or commit of a time, which begins at an offset. */
    record Place(boolean inSnapshot, long micros, long offset) {}

    private static final Fact[] FACTS = Fact.values();
    private static final int HEAD_BYTES = 1 + Long.BYTES;
    private static final int ABSENT = 0x40;

    private final ReadPlan plan;
    private final List<Column> columns;
    private final SpillingSorter sorter;
    private final RowCodec codec;
    private final TableSchema keySchema;

    Steps(ReadPlan plan, List<Column> columns, TableRows storage) {
        this.plan = plan;
        this.columns = columns;
        sorter = new SpillingSorter(storage.scratch(), storage.memoryBytes());
        codec = new RowCodec(Stream.concat(
                        columns.stream().map(Column::type),
                        Stream.of(DataType.Primitive.BIGINT, DataType.Primitive.BIGINT))
                .toList());
        List<Column> key = plan.schema().keyColumns();
        keySchema = new TableSchema(key, IntStream.range(0, key.size()).boxed().toList());
    }

    /** For rows of a schema that the table has or had. */
    Input from(TableSchema stored, List<Integer> storedKey, Lineage lineage) {
        return new Input(Shape.of(plan, columns, stored, lineage), Shape.keyOf(plan, stored, storedKey, lineage));
    }

    Input from(TableSchema stored) {
        return from(stored, stored.key(), Lineage.NONE);
    }

    /** Takes the rows of one schema. */
    final class Input {
        private final Shape values;
        private final Shape key;

        private Input(Shape values, Shape key) {
            this.values = values;
            this.key = key;
        }

        byte[] key(@Nullable Object[] row) {
            return Key.of(keySchema, key.apply(row)).bytes();
        }

        void add(Place place, Fact fact, @Nullable Object[] row, long micros) {
            add(place, key(row), fact, row, micros);
        }

        /** {@code micros} is the time that the change is to show. */
        @SuppressWarnings("EnumOrdinal") // Entries do not outlive the process.
        void add(Place place, byte[] key, Fact fact, @Nullable Object @Nullable [] row, long micros) {
            int width = columns.size();
            @Nullable
            Object[] entry = row == null ? new Object[width + 2] : Arrays.copyOf(values.apply(row), width + 2);
            entry[width] = micros;
            entry[width + 1] = place.offset();
            sorter.add(
                    ByteBuffer.allocate(HEAD_BYTES + key.length)
                            .put((byte) (place.inSnapshot() ? 0 : 1))
                            .putLong(place.micros() ^ Long.MIN_VALUE)
                            .put(key)
                            .array(),
                    codec.encode((byte) (fact.ordinal() | (row == null ? ABSENT : 0)), entry));
        }
    }

    /** Gives the next step, or null after the last. To be asked for once, when all has been added. */
    Supplier<@Nullable Step> sorted() {
        Iterator<SpillingSorter.Entry> entries = sorter.sorted();
        return new Supplier<>() {
            private SpillingSorter.@Nullable Entry ahead = take();

            @Override
            public @Nullable Step get() {
                Step step = null;
                while (step == null && ahead != null) {
                    Net net = new Net(ahead.key());
                    for (; ahead != null && Arrays.equals(ahead.key(), net.key); ahead = take()) {
                        net.add(ahead.value());
                    }
                    step = net.step();
                }
                return step;
            }

            private SpillingSorter.@Nullable Entry take() {
                return entries.hasNext() ? entries.next() : null;
            }
        };
    }

    /** The entries of one time and key. */
    private final class Net {
        private final byte[] key;
        private byte @Nullable [] before;
        private byte @Nullable [] after;
        private boolean begun;
        private boolean restored;

        Net(byte[] key) {
            this.key = key;
        }

        void add(byte[] entry) {
            Fact fact = FACTS[RowCodec.flags(entry) & ~ABSENT];
            byte[] row = (RowCodec.flags(entry) & ABSENT) == 0 ? entry : null;
            if (fact == Fact.ENDED || (fact == Fact.REPLACED && !begun)) {
                before = row;
            } else if (fact != Fact.REPLACED && !restored) {
                after = row;
                restored = fact == Fact.RESTORED;
            }
            begun = true;
        }

        @Nullable
        Step step() {
            byte[] shown = after == null ? before : after;
            if (shown == null) {
                return null;
            }
            int width = columns.size();
            boolean inSnapshot = key[0] == 0;
            @Nullable Object[] entry = codec.decode(shown);
            @Nullable Object[] row = Arrays.copyOf(entry, width);
            long micros = (Long) requireNonNull(entry[width]);
            Change change;
            if (after == null) {
                change = new Change(Change.Kind.DELETE, micros, row, null);
            } else if (before == null) {
                change = new Change(inSnapshot ? Change.Kind.SNAPSHOT : Change.Kind.INSERT, micros, null, row);
            } else {
                change = new Change(Change.Kind.UPDATE, micros, Arrays.copyOf(codec.decode(before), width), row);
            }
            return new Step(
                    inSnapshot,
                    ByteBuffer.wrap(key).getLong(1) ^ Long.MIN_VALUE,
                    Arrays.copyOfRange(key, HEAD_BYTES, key.length),
                    (Long) requireNonNull(entry[width + 1]),
                    change,
                    shown.length + (before == null ? 0 : before.length));
        }
    }

    @Override
    public void close() {
        sorter.close();
    }
}
