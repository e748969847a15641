package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.feed.ChangeFeed;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits what a thread of its own has read ahead. Its state is the progress after the last that it emitted. */
final class FeedReader implements SourceReader<RowData, Progress> {
    private final ChangeFeed feed;
    private final Following following;
    private final String job;
    private final FutureCompletingBlockingQueue<Emission> ahead = new FutureCompletingBlockingQueue<>(1);
    private volatile @Nullable Progress progress;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;
    private @Nullable Thread fetcher;
    private boolean noMore;

    FeedReader(SourceReaderContext context, ChangeFeed feed, Following following) {
        this.feed = feed;
        this.following = following;
        job = context.metricGroup().getAllVariables().getOrDefault("<job_name>", "flink");
        context.metricGroup().gauge("numRowsBehindWatermark", () -> count(Progress::lateRows));
        context.metricGroup()
                .gauge("numEntriesMissed", () -> count(now -> now.position().missedEntries()));
    }

    private long count(ToLongFunction<Progress> counter) {
        Progress now = progress;
        return now == null ? 0 : counter.applyAsLong(now);
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<Progress> splits) {
        if (splits.size() != 1 || progress != null) {
            throw new IllegalStateException("a feed has one position, and the reader was given another");
        }
        progress = splits.get(0);
        Follower follower = new Follower(feed, job, following, splits.get(0));
        fetcher = new Thread(
                () -> fetch(follower), "feed of " + following.face().table().name());
        fetcher.setDaemon(true);
        fetcher.start();
    }

    private void fetch(Follower follower) {
        try {
            while (!closed) {
                ahead.put(0, follower.next());
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            failure = e;
            ahead.notifyAvailable();
        }
    }

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
        Emission emission = ahead.poll();
        if (emission != null) {
            for (Emission.Element element : emission.elements()) {
                if (element.row() == null) {
                    output.emitWatermark(new Watermark(element.millis()));
                } else {
                    output.collect(element.row(), element.millis());
                }
            }
            progress = emission.progress();
            return InputStatus.MORE_AVAILABLE;
        }
        // Only after the poll, which takes back a notice that came before it.
        Throwable failed = failure;
        if (failed != null) {
            throw failed instanceof Exception exception ? exception : new IllegalStateException(failed);
        }
        if (noMore && progress == null) {
            output.markIdle();
        }
        return InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public List<Progress> snapshotState(long checkpoint) {
        Progress now = progress;
        return now == null ? List.of() : List.of(now);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return ahead.getAvailabilityFuture();
    }

    @Override
    public void notifyNoMoreSplits() {
        noMore = true;
        ahead.notifyAvailable();
    }

    @Override
    public void close() {
        closed = true;
        if (fetcher != null) {
            fetcher.interrupt();
        }
    }
}
