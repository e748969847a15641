package io.streamhouse.server;

import io.streamhouse.catalog.StreamhouseException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a server has started, and closes in the reverse order. Safe to share between threads. */
final class Parts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Parts.class);

    private final Deque<AutoCloseable> newestFirst = new ConcurrentLinkedDeque<>();

    <T extends AutoCloseable> T own(T part) {
        newestFirst.push(part);
        return part;
    }

    /** To be closed after all the others. */
    void ownToTheEnd(AutoCloseable part) {
        newestFirst.addLast(part);
    }

    ExecutorService workers(String name) {
        ExecutorService workers = Executors.newCachedThreadPool(daemons(name));
        own(workers::shutdownNow);
        return workers;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task ends with its executor.
    void repeat(String name, Duration period, Runnable round) {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(daemons(name));
        own(timer::shutdownNow);
        timer.scheduleWithFixedDelay(
                () -> {
                    try {
                        round.run();
                    } catch (RuntimeException e) {
                        LOG.warn("A round of {} failed", name, e);
                    }
                },
                period.toMillis(),
                period.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    /** Waits for a part that another thread starts. */
    static <T> T join(CompletableFuture<T> starting) {
        try {
            return starting.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof StreamhouseException known ? known : e;
        }
    }

    private static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    @Override
    public void close() {
        for (AutoCloseable part = newestFirst.poll(); part != null; part = newestFirst.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.warn("{} did not stop cleanly", part.getClass().getSimpleName(), e);
            }
        }
    }
}
