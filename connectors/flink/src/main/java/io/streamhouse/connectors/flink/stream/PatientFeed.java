package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedRequest;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks again while the server is away, so that its restart does not restart the job. */
record PatientFeed(ChangeFeed feed) implements ChangeFeed {
    private static final Logger LOG = LoggerFactory.getLogger(PatientFeed.class);
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 2_000;

    @Override
    public FeedBatch read(FeedRequest request) {
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return feed.read(request);
            } catch (UncheckedIOException | StreamhouseException e) {
                boolean lasting = e instanceof StreamhouseException refusal && refusal.code() != ErrorCode.UNAVAILABLE;
                if (lasting || System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw e;
                }
                if (pause == FIRST_PAUSE_MILLIS) {
                    LOG.info("Waiting for the feed of {}: {}", request.table(), StreamhouseException.describe(e));
                }
                sleep(pause);
            }
        }
    }

    private static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for the server", e);
        }
    }
}
