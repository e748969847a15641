package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.SpillingSorter;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Edits in bounded memory, ordered by the bytes given with them and otherwise as they came. Fill it, then read it once. */
final class Edits implements AutoCloseable {
    static final byte[] IN_ORDER = {};

    private static final List<Action> ACTIONS = List.of(Action.values());

    /** An action, and where in the statement it came from. */
    @SuppressWarnings("ArrayRecordComponent") // Handed over, never shared or compared.
    record Edit(Action action, @Nullable Object[] row, long place) {}

    private final SpillingSorter sorter;
    private final RowCodec codec;
    private final long mostBytes;
    private long bytes;

    Edits(TableSchema schema, Scratch scratch) {
        sorter = new SpillingSorter(scratch.directory(), scratch.memoryBytes());
        codec = new RowCodec(schema);
        mostBytes = scratch.mostBytes();
    }

    void add(byte[] order, Action action, @Nullable Object[] row, long place) {
        byte[] encoded = codec.encode((byte) ACTIONS.indexOf(action), row);
        bytes += order.length + encoded.length + Long.BYTES;
        if (bytes > mostBytes) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The statement's rows need more than " + (mostBytes >> 20) + " MiB of scratch disk",
                    "Nothing was written. Write the rows in several statements, or raise query.spill_limit.");
        }
        sorter.add(
                order,
                ByteBuffer.allocate(encoded.length + Long.BYTES)
                        .put(encoded)
                        .putLong(place)
                        .array());
    }

    int sizeOf(@Nullable Object[] row) {
        return codec.encode((byte) 0, row).length;
    }

    Iterator<Edit> edits() {
        Iterator<SpillingSorter.Entry> entries = sorter.sorted();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return entries.hasNext();
            }

            @Override
            public Edit next() {
                byte[] value = entries.next().value();
                return new Edit(
                        ACTIONS.get(RowCodec.flags(value)),
                        codec.decode(value),
                        ByteBuffer.wrap(value).getLong(value.length - Long.BYTES));
            }
        };
    }

    @Override
    public void close() {
        sorter.close();
    }
}
