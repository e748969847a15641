package io.streamhouse.catalog.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the next batch of a table's feed.
 *
 * @param table matters only at a start. From then on the position names the table, whatever it is renamed to
 * @param columns as the table's description gave them; they are found by id
 * @param waitMillis the longest wait for a change; the server may wait less
 * @param reader what {@code sys.feeds} is to show of who asks
 * @param trims whether a stream is followed as a table is, so that its trimming shows as deletes
 */
public record FeedRequest(
        TableName table,
        List<Column> columns,
        FeedPosition position,
        long waitMillis,
        @Nullable Reader reader,
        boolean trims) {
    /**
     * One that follows a table.
     *
     * @param lateRows how many rows it has had that were behind its watermark
     */
    public record Reader(String name, long lateRows) {}

    public FeedRequest {
        requireNonNull(table);
        requireNonNull(position);
        columns = List.copyOf(columns);
    }

    public FeedRequest(TableName table, List<Column> columns, FeedPosition position, long waitMillis) {
        this(table, columns, position, waitMillis, null, false);
    }

    public FeedRequest withTrims() {
        return new FeedRequest(table, columns, position, waitMillis, reader, true);
    }

    public FeedRequest withReader(@Nullable Reader next) {
        return new FeedRequest(table, columns, position, waitMillis, next, trims);
    }
}
