package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.ingest.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs a source's copies, a few at a time, and none before the log is read to catch what they miss. */
public final class Copies implements AutoCloseable {
    private static final int AT_ONCE = 3;

    private final Map<Long, TableCopy<?, ?>> byTable = new ConcurrentHashMap<>();
    private final Throttle throttle = new Throttle();

    /** Completes with what to do when a copy has ended. */
    private final CompletableFuture<Runnable> started = new CompletableFuture<>();

    private final ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, task -> {
        Thread thread = new Thread(task, "table-copy");
        thread.setDaemon(true);
        return thread;
    });

    void submit(long tableId, TableCopy<?, ?> copy) {
        byTable.put(tableId, copy);
        threads.execute(() -> {
            Runnable whenEnded = started.join();
            copy.run(throttle);
            whenEnded.run();
        });
    }

    public void start(Runnable whenEnded) {
        started.complete(whenEnded);
    }

    void remove(long tableId) {
        byTable.remove(tableId);
    }

    public Progress progress(List<String> otherNotices) {
        Map<Long, Progress.Copy> copies = new HashMap<>();
        List<String> notices = new ArrayList<>(otherNotices);
        byTable.forEach((id, copy) -> {
            copies.put(id, copy.progress());
            copy.notice().ifPresent(notices::add);
        });
        return new Progress(copies, notices);
    }

    @Override
    public void close() {
        byTable.values().forEach(TableCopy::cancel);
        started.complete(() -> {});
        threads.shutdownNow();
    }
}
