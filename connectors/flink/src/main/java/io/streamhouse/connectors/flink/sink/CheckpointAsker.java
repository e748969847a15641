package io.streamhouse.connectors.flink.sink;

import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/** Starts a checkpoint when the sink has rows that wait for one, so that they need not wait for the job's own interval. */
final class CheckpointAsker implements OperatorCoordinator {
    /** From the sink. */
    record Ask() implements OperatorEvent {}

    record Maker(OperatorID operator) implements Provider {
        @Override
        public OperatorID getOperatorId() {
            return operator;
        }

        @Override
        public OperatorCoordinator create(Context context) {
            return new CheckpointAsker(context);
        }
    }

    private final Context context;
    private volatile boolean running;
    private volatile long notBeforeNanos = System.nanoTime();

    private CheckpointAsker(Context context) {
        this.context = context;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The sink asks again for as long as its rows wait.
    public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {
        CheckpointCoordinator checkpoints = context.getCheckpointCoordinator();
        long start = System.nanoTime();
        if (checkpoints == null || running || start - notBeforeNanos < 0) {
            return;
        }
        running = true;
        checkpoints.triggerCheckpoint(false).whenComplete((checkpoint, failure) -> {
            // A job with much state spends at most half its time on these.
            long end = System.nanoTime();
            notBeforeNanos = end + (failure == null ? end - start : 0);
            running = false;
        });
    }

    @Override
    public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    @Override
    public void start() {}

    @Override
    public void close() {}

    @Override
    public void notifyCheckpointComplete(long checkpoint) {}

    @Override
    public void resetToCheckpoint(long checkpoint, byte @Nullable [] state) {}

    @Override
    public void subtaskReset(int subtask, long checkpoint) {}

    @Override
    public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {}

    @Override
    public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}
}
