package io.streamhouse.catalog.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A batch over HTTP: the length and JSON of all but its changes, and then {@link RowFrames}. Each row
 * ends with the time, and has the number of its {@link Change.Kind} as its flags. An update is two rows, the old one first.
 */
public final class FeedFrames {
    private FeedFrames() {}

    public static void write(FeedBatch batch, List<Column> columns, OutputStream out) throws IOException {
        byte[] rest = Json.MAPPER.writeValueAsBytes(
                new FeedBatch(List.of(), batch.position(), batch.caughtUp(), batch.columns(), batch.watermarkMicros()));
        DataOutputStream head = new DataOutputStream(out);
        head.writeInt(rest.length);
        head.write(rest);
        RowFrames.Writer rows = new RowFrames.Writer(out, types(columns));
        for (Change change : batch.changes()) {
            if (change.kind() == Change.Kind.UPDATE) {
                write(rows, change, requireNonNull(change.before()));
            }
            write(rows, change, change.row());
        }
        rows.end();
    }

    @SuppressWarnings("EnumOrdinal") // Kinds are only ever added at the end.
    private static void write(RowFrames.Writer rows, Change change, @Nullable Object[] row) throws IOException {
        @Nullable Object[] timed = Arrays.copyOf(row, row.length + 1);
        timed[row.length] = change.micros();
        rows.write((byte) change.kind().ordinal(), timed);
    }

    /** Closes the stream. */
    public static FeedBatch read(InputStream in, List<Column> columns) throws IOException {
        try (RowFrames.Reader rows = new RowFrames.Reader(in, types(columns))) {
            DataInputStream head = new DataInputStream(in);
            FeedBatch rest = Json.MAPPER.readValue(head.readNBytes(Math.max(0, head.readInt())), FeedBatch.class);
            if (rest == null) {
                throw malformed();
            }
            List<Change> changes = new ArrayList<>();
            int width = columns.size();
            Change.Kind[] kinds = Change.Kind.values();
            for (@Nullable Object[] timed = rows.next(); timed != null; timed = rows.next()) {
                if (rows.flags() < 0 || rows.flags() >= kinds.length || !(timed[width] instanceof Long micros)) {
                    throw malformed();
                }
                Change.Kind kind = kinds[rows.flags()];
                @Nullable Object[] row = Arrays.copyOf(timed, width);
                changes.add(
                        switch (kind) {
                            case SNAPSHOT, INSERT -> new Change(kind, micros, null, row);
                            case UPDATE -> new Change(kind, micros, row, Arrays.copyOf(newRow(rows), width));
                            case DELETE -> new Change(kind, micros, row, null);
                        });
            }
            return new FeedBatch(changes, rest.position(), rest.caughtUp(), rest.columns(), rest.watermarkMicros());
        }
    }

    private static @Nullable Object[] newRow(RowFrames.Reader rows) throws IOException {
        @Nullable Object[] row = rows.next();
        if (row == null) {
            throw malformed();
        }
        return row;
    }

    private static IOException malformed() {
        return new IOException("the frames are not a batch of a feed");
    }

    private static List<DataType> types(List<Column> columns) {
        return Stream.concat(columns.stream().map(Column::type), Stream.of(DataType.Primitive.BIGINT))
                .toList();
    }
}
