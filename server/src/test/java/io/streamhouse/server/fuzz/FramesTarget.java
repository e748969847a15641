package io.streamhouse.server.fuzz;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedFrames;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Row frames, and the feed's frames around them. */
final class FramesTarget implements Target {
    private static final List<DataType> TYPES = Stream.of("INTEGER", "VARCHAR", "DECIMAL(8,2)", "BIGINT[]", "UUID")
            .map(DataType::parse)
            .toList();
    private static final List<Column> COLUMNS =
            TYPES.stream().map(type -> new Column(1, "c", type)).toList();

    @Override
    public List<byte[]> seeds() throws IOException {
        Object[] row = {1, "a", BigDecimal.TEN, List.of(2L), new UUID(3, 4)};
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        RowFrames.Writer writer = new RowFrames.Writer(rows, TYPES);
        writer.write((byte) 0, row);
        writer.fail(new StreamhouseException(ErrorCode.NOT_FOUND, "Gone", "Ask again."));
        ByteArrayOutputStream feed = new ByteArrayOutputStream();
        FeedFrames.write(
                new FeedBatch(
                        List.of(new Change(Change.Kind.UPDATE, 5, row, row)),
                        FeedPosition.after(5),
                        true,
                        COLUMNS.subList(2, 4),
                        null),
                COLUMNS,
                feed);
        return List.of(rows.toByteArray(), feed.toByteArray());
    }

    @Override
    public void run(byte[] input) {
        try (RowFrames.Reader rows = new RowFrames.Reader(new ByteArrayInputStream(input), TYPES)) {
            while (rows.next() != null) {
                rows.flags();
            }
        } catch (IOException | UncheckedIOException | StreamhouseException refusal) {
            // The frames are broken, or hold an error.
        }
        try {
            FeedFrames.read(new ByteArrayInputStream(input), COLUMNS);
        } catch (IOException | UncheckedIOException | StreamhouseException refusal) {
            // Likewise.
        }
    }
}
