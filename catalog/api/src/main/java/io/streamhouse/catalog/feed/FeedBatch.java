package io.streamhouse.catalog.feed;

import io.streamhouse.catalog.table.Column;
import java.util.List;

/**
 * Some thousand changes at most, perhaps none. A snapshot or a large transaction takes several batches.
 *
 * @param position after these changes
 * @param caughtUp whether that is the latest cut
 * @param columns those that the table has now, which a reader may ask for from this position on
 */
public record FeedBatch(List<Change> changes, FeedPosition position, boolean caughtUp, List<Column> columns) {
    public FeedBatch with(List<Change> shown, FeedPosition after) {
        return new FeedBatch(shown, after, caughtUp, columns);
    }
}
