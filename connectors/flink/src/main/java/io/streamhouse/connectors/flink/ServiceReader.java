package io.streamhouse.connectors.flink;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a service on a thread of its own, and fails the task when it ends. */
final class ServiceReader implements SourceReader<Void, SourceSplit> {
    private static final Logger LOG = LoggerFactory.getLogger(ServiceReader.class);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(20);

    /** A service may call DuckDB, which recurses on the native stack. Only what is used takes memory. */
    private static final long STACK_BYTES = 32L << 20;

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Queue<Runnable> cancelActions = new ConcurrentLinkedQueue<>();
    private final Thread thread;
    private volatile boolean cancelled;
    private volatile @Nullable Throwable failure;

    ServiceReader(String name, Service service, int subtask, int parallelism) {
        thread = new Thread(null, () -> run(service, new Subtask(subtask, parallelism)), name, STACK_BYTES);
        thread.setDaemon(true);
    }

    private void run(Service service, Service.Context context) {
        try {
            service.run(context);
        } catch (InterruptedException | IOException | RuntimeException | Error e) {
            failure = e;
        } finally {
            ended.complete(null);
        }
    }

    @Override
    public void start() {
        thread.start();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Void> output) {
        if (ended.isDone()) {
            throw new IllegalStateException(thread.getName() + " stopped", failure);
        }
        return InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return ended;
    }

    @Override
    public List<SourceSplit> snapshotState(long checkpoint) {
        return List.of();
    }

    @Override
    public void addSplits(List<SourceSplit> splits) {}

    @Override
    public void notifyNoMoreSplits() {}

    /** Waits through Flink's own interrupt, since a job that shows as cancelled must have let go of its source. */
    @Override
    public void close() {
        cancelled = true;
        thread.interrupt();
        cancelActions.forEach(Runnable::run);
        ended.completeOnTimeout(null, STOP_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (failure != null) {
            LOG.debug("{} ended", thread.getName(), failure);
        }
    }

    private final class Subtask implements Service.Context {
        private final int subtask;
        private final int parallelism;

        Subtask(int subtask, int parallelism) {
            this.subtask = subtask;
            this.parallelism = parallelism;
        }

        @Override
        public int subtask() {
            return subtask;
        }

        @Override
        public int parallelism() {
            return parallelism;
        }

        @Override
        public void onCancel(Runnable action) {
            cancelActions.add(action);
            if (cancelled) {
                action.run();
            }
        }
    }
}
