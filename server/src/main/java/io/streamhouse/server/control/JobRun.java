package io.streamhouse.server.control;

import io.streamhouse.catalog.StreamhouseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job through its starts and failures. Only the reconciler's thread calls it, and no call waits. */
final class JobRun {
    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    /** A job that has run for this long has got over its last failure. */
    private static final Duration RECOVERY = Duration.ofSeconds(10);

    /** And after this long, its next failure counts as its first. */
    private static final Duration FORGIVENESS = Duration.ofMinutes(2);

    private record Attempt(CompletableFuture<JobID> id, CompletableFuture<JobResult> result) {}

    private final Job job;
    private final MiniCluster cluster;
    private final Executor builder;
    private final Clock clock;
    private volatile boolean unwanted;
    private @Nullable Attempt attempt;
    private @Nullable Instant runningSince;
    private @Nullable String error;
    private Instant notBefore = Instant.EPOCH;
    private JobStatus status = JobStatus.INITIALIZING;
    private boolean afresh;
    private int failures;
    private long restarts;

    JobRun(Job job, MiniCluster cluster, Executor builder, Clock clock) {
        this.job = job;
        this.cluster = cluster;
        this.builder = builder;
        this.clock = clock;
    }

    /** Notes how the job has fared, and starts it if that is due. */
    void tend(Map<JobID, JobStatus> statuses) {
        Attempt now = attempt;
        if (now != null && now.result().isDone()) {
            attempt = null;
            ended(now);
        } else if (now != null) {
            JobID id = idOf(now);
            observe(id == null ? JobStatus.INITIALIZING : statuses.getOrDefault(id, JobStatus.INITIALIZING));
        }
        if (attempt == null && status != JobStatus.FINISHED && !clock.instant().isBefore(notBefore)) {
            start();
        }
    }

    private void start() {
        boolean withoutState = afresh;
        afresh = false;
        status = JobStatus.INITIALIZING;
        CompletableFuture<JobID> id = CompletableFuture.supplyAsync(
                        () -> {
                            if (unwanted) {
                                throw new IllegalStateException("dropped before it started");
                            }
                            return job.build(withoutState);
                        },
                        builder)
                .thenCompose(cluster::submitJob)
                .thenApply(submitted -> {
                    LOG.info("Submitted {} as {}", job.name(), submitted.getJobID());
                    return submitted.getJobID();
                });
        attempt = new Attempt(id, id.thenCompose(cluster::requestJobResult));
    }

    private void observe(JobStatus seen) {
        // Its result is on the way.
        status = seen.isTerminalState() ? status : seen;
        Instant now = clock.instant();
        if (status == JobStatus.RUNNING) {
            runningSince = runningSince == null ? now : runningSince;
            error = runningSince.plus(RECOVERY).isBefore(now) ? null : error;
            failures = runningSince.plus(FORGIVENESS).isBefore(now) ? 0 : failures;
        }
    }

    private void ended(Attempt over) {
        runningSince = null;
        Throwable failure = failureOf(over);
        if (failure == null) {
            status = JobStatus.FINISHED;
            error = null;
            return;
        }
        if (failures == 0) {
            LOG.warn("{} failed", job.name(), failure);
        }
        status = JobStatus.RESTARTING;
        error = StreamhouseException.describe(failure);
        failures++;
        restarts++;
        afresh = job.startsAfresh(failure, failures);
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, Short.SIZE));
        notBefore = clock.instant().plus(pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE);
    }

    private static @Nullable Throwable failureOf(Attempt over) {
        try {
            JobResult result = over.result().join();
            return result.isSuccess()
                    ? null
                    : result.getSerializedThrowable()
                            .map(thrown -> SerializedThrowable.get(thrown, JobRun.class.getClassLoader()))
                            .orElseGet(() -> new IllegalStateException("It was cancelled in Flink"));
        } catch (CompletionException e) {
            return e;
        }
    }

    /** Cancels the job, and returns whether it has stopped. It is never started again. */
    @SuppressWarnings("FutureReturnValueIgnored") // It is called again until the job has stopped.
    boolean stop(Map<JobID, JobStatus> statuses) {
        unwanted = true;
        Attempt now = attempt;
        if (now == null || now.result().isDone()) {
            return true;
        }
        JobID id = idOf(now);
        if (id != null && statuses.get(id) != JobStatus.CANCELLING) {
            cluster.cancelJob(id);
        }
        return false;
    }

    boolean isUnwanted() {
        return unwanted;
    }

    /** Whether something is about to happen that should be seen soon. */
    boolean isStarting() {
        return attempt != null && error == null && status != JobStatus.RUNNING && status != JobStatus.RESTARTING;
    }

    private static @Nullable JobID idOf(Attempt attempt) {
        return attempt.id().isDone() && !attempt.id().isCompletedExceptionally()
                ? attempt.id().join()
                : null;
    }

    JobRunner.Seen seen() {
        return new JobRunner.Seen(
                job, error == null ? status.name().toLowerCase(Locale.ROOT) : "failing", error, restarts);
    }

    Job job() {
        return job;
    }
}
