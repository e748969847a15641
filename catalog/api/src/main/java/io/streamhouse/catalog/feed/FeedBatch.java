package io.streamhouse.catalog.feed;

import java.util.List;

/**
 * Some thousand changes at most, perhaps none. A snapshot or a large transaction takes several batches.
 *
 * @param position after these changes
 * @param caughtUp whether that is the latest cut
 */
public record FeedBatch(List<Change> changes, FeedPosition position, boolean caughtUp) {}
