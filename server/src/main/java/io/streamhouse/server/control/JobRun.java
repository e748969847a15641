package io.streamhouse.server.control;

import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.client.DuplicateJobSubmissionException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job through its starts and failures. Only the reconciler's thread calls it, and no call waits. */
final class JobRun {
    /** What a run works with. */
    record Setting(JobCluster cluster, JobIds ids, Executor builder, InstantSource clock) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    /** A start that found Flink or the storage away is no fault of the job's, and costs little. */
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(2);

    /** A job that has run for this long has got over its last failure. */
    private static final Duration RECOVERY = Duration.ofSeconds(10);

    /** And after this long, its next failure counts as its first. */
    private static final Duration FORGIVENESS = Duration.ofMinutes(2);

    /** An id that is refused this often in a row, and never listed, is one that Flink remembers from long ago. */
    private static final int MOST_REFUSALS = 30;

    /** A job that more listings in a row leave out is one that Flink has forgotten. */
    private static final int MOST_OMISSIONS = 2;

    private static final int NUMBERS_SKIPPED = 1_000;

    private final Job job;
    private final JobCluster cluster;
    private final JobIds ids;
    private final Executor builder;
    private final InstantSource clock;
    private volatile boolean unwanted;

    /** Of the present start. It moves on only when that is known to have ended, so that a repeated submission is refused. */
    private int number;

    private @Nullable CompletableFuture<?> submission;
    private @Nullable JobID current;
    private @Nullable CompletableFuture<JobResult> result;
    private @Nullable Instant runningSince;
    private @Nullable String error;
    private Instant notBefore = Instant.EPOCH;
    private JobStatus status = JobStatus.INITIALIZING;
    private boolean adopted;
    private boolean waiting;
    private boolean afresh;
    private int omissions;
    private int refusals;
    private int failures;
    private long restarts;

    JobRun(Job job, Setting setting, int number) {
        this.job = job;
        this.number = number;
        cluster = setting.cluster();
        ids = setting.ids();
        builder = setting.builder();
        clock = setting.clock();
    }

    /** Notes how the job has fared, given what Flink lists for its subject, and starts it if that is due. */
    void tend(List<JobCluster.Listed> listed) {
        // The listing may be older than a submission that has only just ended.
        boolean submitting = submission != null;
        if (submission != null && submission.isDone()) {
            submitted(submission);
        }
        List<JobCluster.Listed> others = new ArrayList<>(live(listed));
        JobCluster.Listed kept = others.stream()
                .filter(each -> ids.isCurrent(each.id()))
                .min(Comparator.comparing((JobCluster.Listed each) -> !each.id().equals(current))
                        .thenComparing(each -> JobIds.number(each.id())))
                .orElse(null);
        others.remove(kept);
        boolean alone = cancel(cluster, others);
        if (kept != null) {
            observe(kept);
        } else if (!submitting && alone) {
            if (current != null) {
                learnEnd(current, listed);
            }
            if (current == null
                    && status != JobStatus.FINISHED
                    && !clock.instant().isBefore(notBefore)) {
                listed.forEach(ended -> number = Math.max(number, JobIds.number(ended.id()) + 1));
                start();
            }
        }
    }

    private void start() {
        boolean withoutState = afresh;
        JobID id = ids.id(job.subjectId(), number);
        afresh = false;
        omissions = 0;
        status = JobStatus.INITIALIZING;
        current = id;
        submission = CompletableFuture.supplyAsync(
                        () -> {
                            if (unwanted) {
                                throw new IllegalStateException("dropped before it started");
                            }
                            JobGraph graph = job.build(withoutState);
                            graph.setJobID(id);
                            return graph;
                        },
                        builder)
                .thenCompose(cluster::submit)
                .thenRun(() -> LOG.info("Submitted {} as {}", job.name(), id));
    }

    private void submitted(CompletableFuture<?> done) {
        submission = null;
        try {
            done.join();
        } catch (CompletionException e) {
            current = null;
            // Over HTTP only the text of Flink's refusal arrives.
            if (!ExceptionUtils.stringifyException(e).contains(DuplicateJobSubmissionException.class.getName())) {
                failed(e);
                if (ExceptionUtils.findThrowable(e, IOException.class).isPresent()) {
                    notBefore = clock.instant().plus(OUTAGE_PAUSE);
                }
            } else if (++refusals < MOST_REFUSALS) {
                notBefore = clock.instant().plus(FIRST_PAUSE);
            } else {
                refusals = 0;
                number += NUMBERS_SKIPPED;
            }
        }
    }

    private void observe(JobCluster.Listed seen) {
        if (!seen.id().equals(current)) {
            LOG.info("Adopted {}, which runs as {}", job.name(), seen.id());
            adopted = true;
        }
        current = seen.id();
        number = JobIds.number(seen.id());
        result = null;
        refusals = 0;
        omissions = 0;
        status = seen.status();
        waiting = seen.waiting();
        Instant now = clock.instant();
        if (status == JobStatus.RUNNING && !waiting) {
            runningSince = runningSince == null ? now : runningSince;
            error = runningSince.plus(RECOVERY).isBefore(now) ? null : error;
            failures = runningSince.plus(FORGIVENESS).isBefore(now) ? 0 : failures;
        }
    }

    private void learnEnd(JobID id, List<JobCluster.Listed> listed) {
        runningSince = null;
        if (listed.stream().noneMatch(each -> each.id().equals(id))) {
            // A job that is just ending may be left out once, and its failure should not be missed.
            if (++omissions > MOST_OMISSIONS) {
                omissions = 0;
                current = null;
                result = null;
                status = JobStatus.RESTARTING;
            }
            return;
        }
        result = result == null ? cluster.result(id) : result;
        if (result.isDone()) {
            Throwable failure = failureOf(result);
            current = null;
            result = null;
            number++;
            if (failure == null) {
                status = JobStatus.FINISHED;
                error = null;
            } else {
                failed(failure);
            }
        }
    }

    private void failed(Throwable failure) {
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

    private static @Nullable Throwable failureOf(CompletableFuture<JobResult> done) {
        try {
            JobResult result = done.join();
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
    boolean stop(List<JobCluster.Listed> listed) {
        unwanted = true;
        boolean submitting = submission != null;
        if (submission != null && submission.isDone()) {
            submission = null;
        }
        return cancel(cluster, listed) && !submitting;
    }

    /** Returns whether they had all ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // It is called again until they have.
    static boolean cancel(JobCluster cluster, List<JobCluster.Listed> jobs) {
        List<JobCluster.Listed> live = live(jobs);
        live.stream().filter(job -> job.status() != JobStatus.CANCELLING).forEach(job -> cluster.cancel(job.id()));
        return live.isEmpty();
    }

    private static List<JobCluster.Listed> live(List<JobCluster.Listed> jobs) {
        return jobs.stream()
                .filter(job -> !job.status().isGloballyTerminalState())
                .toList();
    }

    boolean isAdopted() {
        return adopted;
    }

    boolean isUnwanted() {
        return unwanted;
    }

    /** Whether something is about to happen that should be seen soon. */
    boolean isStarting() {
        return result != null
                || (current != null && error == null && status != JobStatus.RUNNING && status != JobStatus.RESTARTING);
    }

    JobRunner.Seen seen() {
        String state = waiting && status == JobStatus.RUNNING
                ? "waiting"
                : status.name().toLowerCase(Locale.ROOT);
        return new JobRunner.Seen(job, error == null ? state : "failing", error, restarts);
    }

    int number() {
        return number;
    }

    Job job() {
        return job;
    }
}
