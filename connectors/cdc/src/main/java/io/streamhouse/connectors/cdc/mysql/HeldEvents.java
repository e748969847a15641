package io.streamhouse.connectors.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.capture.HeldChanges;
import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds each change as a kind, a position and its bytes. A table map is written once for the rows that share it. */
final class HeldEvents implements HeldChanges<TableChange> {
    private static final byte TABLE = 1;
    private static final byte ROWS = 2;
    private static final byte TRUNCATE = 3;
    private static final byte UNLOGGED = 4;
    private static final byte ROUTINELY_UNLOGGED = 5;

    private final Consumer<byte[]> append;
    private final Consumer<Consumer<byte[]>> replay;
    private final Consumer<TableChange> added;
    private @Nullable TableMap table;

    /** {@code added} is told of each change. */
    HeldEvents(Consumer<byte[]> append, Consumer<Consumer<byte[]>> replay, Consumer<TableChange> added) {
        this.added = added;
        this.append = append;
        this.replay = replay;
    }

    @Override
    public void add(TableChange change) {
        added.accept(change);
        if (change instanceof TableChange.Rows rows) {
            if (table == null || !Arrays.equals(table.bytes(), rows.table().bytes())) {
                table = rows.table();
                write(TABLE, change, table.bytes());
            }
            write(ROWS, change, rows.rows().bytes());
        } else if (change instanceof TableChange.Unlogged unlogged) {
            write(
                    unlogged.routine() ? ROUTINELY_UNLOGGED : UNLOGGED,
                    change,
                    unlogged.reason().getBytes(UTF_8));
        } else if (change instanceof TableChange.Truncate) {
            write(TRUNCATE, change, new byte[0]);
        } else {
            write(UNLOGGED, change, "it was altered during its copy".getBytes(UTF_8));
        }
    }

    private void write(byte kind, TableChange change, byte[] bytes) {
        append.accept(ByteBuffer.allocate(1 + Long.BYTES + bytes.length)
                .put(kind)
                .putLong(change.position())
                .put(bytes)
                .array());
    }

    @Override
    public void replay(Consumer<TableChange> receiver) {
        replay.accept(entry -> {
            long position = ByteBuffer.wrap(entry).getLong(1);
            byte[] bytes = Arrays.copyOfRange(entry, 1 + Long.BYTES, entry.length);
            switch (entry[0]) {
                case TABLE -> table = TableMap.decode(bytes);
                case ROWS ->
                    receiver.accept(new TableChange.Rows(position, requireNonNull(table), new LogMessage.Rows(bytes)));
                case TRUNCATE -> receiver.accept(new TableChange.Truncate(position));
                default ->
                    receiver.accept(new TableChange.Unlogged(
                            position, new String(bytes, UTF_8), entry[0] == ROUTINELY_UNLOGGED));
            }
        });
    }
}
