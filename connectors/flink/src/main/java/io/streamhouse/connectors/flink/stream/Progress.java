package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.feed.FeedPosition;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The source's one split, and all its state. Flink forgets watermarks at a restore, so they are kept here: which rows are late
 * then depends on the data alone.
 *
 * @param latestMillis the greatest event time so far
 * @param arrivedMicros the time of the last row's commit
 */
record Progress(FeedPosition position, long watermarkMillis, long latestMillis, long arrivedMicros, long lateRows)
        implements SourceSplit {
    static final long NEVER = Long.MIN_VALUE;

    static Progress at(FeedPosition start) {
        return new Progress(start, NEVER, NEVER, NEVER, 0);
    }

    @Override
    public String splitId() {
        return "feed";
    }
}
