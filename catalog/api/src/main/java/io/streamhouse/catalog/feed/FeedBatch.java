package io.streamhouse.catalog.feed;

import io.streamhouse.catalog.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some thousand changes at most, perhaps none. A snapshot or a large transaction takes several batches.
 *
 * @param position after these changes
 * @param caughtUp whether that is the latest cut
 * @param columns those that the table has now, which a reader may ask for from this position on
 * @param watermarkMicros of a derived stream whose job says how far its event time is complete: only late rows follow with
 *     this time or an earlier one. It is {@code Long.MIN_VALUE} while that is not known, and null for any other table
 */
public record FeedBatch(
        List<Change> changes,
        FeedPosition position,
        boolean caughtUp,
        List<Column> columns,
        @Nullable Long watermarkMicros) {
    public FeedBatch with(List<Change> shown, FeedPosition after) {
        return new FeedBatch(shown, after, caughtUp, columns, watermarkMicros);
    }
}
