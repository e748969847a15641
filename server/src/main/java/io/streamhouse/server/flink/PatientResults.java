package io.streamhouse.server.flink;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.highavailability.JobResultEntry;
import org.apache.flink.runtime.highavailability.JobResultStore;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.util.ExceptionUtils;

/**
 * Flink ends a job manager that cannot store the result of a job. So while S3 is away, the first job to fail would take all others
 * with it, though ingest needs no S3. This tries again until the storage is back.
 *
 * @param fence returns only in a job manager that leads, since a stored result lets the job be cleaned up
 */
record PatientResults(JobResultStore store, Runnable fence) implements JobResultStore {
    private static final Executor LATER = CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);

    private static <T> CompletableFuture<T> patiently(Supplier<CompletableFuture<T>> call) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        attempt(call, outcome);
        return outcome;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both ends lead to the outcome.
    private static <T> void attempt(Supplier<CompletableFuture<T>> call, CompletableFuture<T> outcome) {
        call.get().whenComplete((value, failure) -> {
            if (failure == null) {
                outcome.complete(value);
            } else if (ExceptionUtils.findThrowable(failure, IOException.class).isPresent()) {
                LATER.execute(() -> attempt(call, outcome));
            } else {
                outcome.completeExceptionally(failure);
            }
        });
    }

    /** An attempt whose answer was lost may have stored it. */
    @Override
    public CompletableFuture<Void> createDirtyResultAsync(JobResultEntry result) {
        return patiently(() -> CompletableFuture.runAsync(fence, task -> new Thread(task, "leader-fence").start())
                .thenCompose(leads -> store.hasJobResultEntryAsync(result.getJobId()))
                .thenCompose(stored ->
                        stored ? CompletableFuture.completedFuture(null) : store.createDirtyResultAsync(result)));
    }

    @Override
    public CompletableFuture<Void> markResultAsCleanAsync(JobID id) {
        return patiently(() -> store.markResultAsCleanAsync(id));
    }

    /** Asked at a submission, which may well fail. */
    @Override
    public CompletableFuture<Boolean> hasJobResultEntryAsync(JobID id) {
        return store.hasJobResultEntryAsync(id);
    }

    @Override
    public CompletableFuture<Boolean> hasDirtyJobResultEntryAsync(JobID id) {
        return patiently(() -> store.hasDirtyJobResultEntryAsync(id));
    }

    @Override
    public CompletableFuture<Boolean> hasCleanJobResultEntryAsync(JobID id) {
        return patiently(() -> store.hasCleanJobResultEntryAsync(id));
    }

    @Override
    public Set<JobResult> getDirtyResults() throws IOException {
        return store.getDirtyResults();
    }
}
