package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Gives the one split to the first reader. A table has one changelog, so the other readers stay idle. */
final class FeedEnumerator implements SplitEnumerator<Progress, FeedEnumerator.State> {
    /** The split is null once a reader has it. */
    record State(@Nullable Progress waiting) {}

    private final SplitEnumeratorContext<Progress> context;
    private final ChangeFeed feed;
    private final Following following;
    private @Nullable Progress waiting;

    FeedEnumerator(SplitEnumeratorContext<Progress> context, ChangeFeed feed, Following following, State state) {
        this.context = context;
        this.feed = feed;
        this.following = following;
        waiting = state.waiting();
    }

    @Override
    public void start() {
        if (isUnplaced()) {
            context.callAsync(this::place, this::placed);
        }
    }

    /** "The latest cut" is settled here, or a reader that failed before its first checkpoint would come back at a later one. */
    private boolean isUnplaced() {
        return waiting != null && waiting.position().phase() == FeedPosition.Phase.START_LATEST;
    }

    private FeedPosition place() {
        FeedPosition position = FeedPosition.latest();
        while (position.tableId() == 0) {
            position = feed.read(new FeedRequest(following.face().table().name(), List.of(), position, 1_000))
                    .position();
        }
        return position;
    }

    private void placed(FeedPosition position, @Nullable Throwable failure) {
        if (failure != null) {
            throw new FlinkRuntimeException(StreamhouseException.describe(failure), failure);
        }
        waiting = Progress.at(position);
        if (context.registeredReaders().containsKey(0)) {
            addReader(0);
        }
    }

    @Override
    public void addReader(int reader) {
        if (reader != 0 || waiting == null) {
            context.signalNoMoreSplits(reader);
        } else if (!isUnplaced()) {
            context.assignSplit(waiting, reader);
            waiting = null;
        }
    }

    @Override
    public void addSplitsBack(List<Progress> splits, int reader) {
        splits.forEach(split -> waiting = split);
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public State snapshotState(long checkpoint) {
        return new State(waiting);
    }

    @Override
    public void close() {}
}
