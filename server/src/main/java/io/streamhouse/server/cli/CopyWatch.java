package io.streamhouse.server.cli;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.SqlText;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Shows a source's first copy as a progress bar on standard error, from its own thread, until it is closed. */
final class CopyWatch implements AutoCloseable {
    private static final long POLL_MILLIS = 400;

    private final ServerClient client;
    private final String source;
    private final LiveLines lines;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CompletableFuture<String> outcome = new CompletableFuture<>();

    private CopyWatch(ServerClient client, String source, Console console) {
        this.client = client.another();
        this.source = source;
        this.lines = new LiveLines(console.err());
    }

    /** Draws nothing unless standard error is a terminal. */
    static CopyWatch start(ServerClient client, String source, Console console) {
        CopyWatch watch = new CopyWatch(client, source, console);
        if (console.canRedraw(2)) {
            Thread thread = new Thread(watch::watch, "copy progress");
            thread.setDaemon(true);
            thread.start();
        } else {
            watch.close();
        }
        return watch;
    }

    private void watch() {
        try {
            while (!closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                CopyProgress progress = CopyProgress.ofSource(client, source);
                Optional<Row> stalled = client
                        .rows(
                                "SELECT state, error FROM sys.sources WHERE state IN ('failing', 'paused') AND lower(name) = lower("
                                        + SqlText.string(source) + ")")
                        .stream()
                        .findFirst();
                if (stalled.isPresent()) {
                    outcome.complete(source + " is " + stalled.get().text("state") + ". "
                            + stalled.get().text("error"));
                } else if (progress.isDone()) {
                    outcome.complete("The first copy of " + source + " is done. SHOW TABLES lists its tables.");
                }
                draw(progress.isDone() ? List.of() : List.of("Copying " + source + " " + progress.bar()));
            }
        } catch (StreamhouseException | InterruptedException e) {
            outcome.complete("Could not follow the copy: " + e.getMessage());
        }
    }

    private synchronized void draw(List<String> frame) {
        if (closed.getCount() > 0) {
            lines.draw(frame);
        }
    }

    /** Waits until the copy is done or stalled, or this is closed, and says which. */
    String await() {
        return outcome.join();
    }

    @Override
    public synchronized void close() {
        closed.countDown();
        outcome.complete("The copy of " + source + " goes on in the background. SYNC waits for it.");
        lines.clear();
    }
}
