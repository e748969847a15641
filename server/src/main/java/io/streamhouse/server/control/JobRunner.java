package io.streamhouse.server.control;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.SqlService;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each wanted job once. It adopts what earlier leaders left running, and leaves others' jobs alone. */
public final class JobRunner implements AutoCloseable {
    /** A wanted job as last seen. */
    record Seen(Job job, String state, @Nullable String error, long restarts) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final long PATIENCE_SECONDS = 60;
    private static final int BUILDERS = 2;
    private static final long REHEARSAL_DELAY_SECONDS = 20;

    private final JobCluster cluster;
    private final JobIds ids;
    private final InstantSource clock;
    private final ExecutorService builders = Executors.newFixedThreadPool(BUILDERS, task -> {
        Thread thread = new Thread(null, task, "job-builder", SqlService.STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    });
    private final Map<Long, JobRun> runs = new LinkedHashMap<>();

    /** Where the next run of a paused source goes on, since Flink refuses old ids for longer than it lists them. */
    private final Map<Long, Integer> numbers = new HashMap<>();

    private final Set<String> rehearsed = new HashSet<>();
    private @Nullable String silence;
    private volatile List<Seen> seen = List.of();

    public JobRunner(JobCluster cluster, JobIds ids, InstantSource clock) {
        this.cluster = cluster;
        this.ids = ids;
        this.clock = clock;
    }

    /** Our jobs in Flink, by their subjects. Null if it does not answer. */
    @Nullable
    Map<Long, List<JobCluster.Listed>> list() throws InterruptedException {
        try {
            List<JobCluster.Listed> all = cluster.list().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            silence = null;
            return all.stream()
                    // Only the job manager that had it has given up a suspended one.
                    .filter(job -> ids.owns(job.id()) && job.status() != JobStatus.SUSPENDED)
                    .collect(Collectors.groupingBy(job -> JobIds.subject(job.id())));
        } catch (ExecutionException | TimeoutException e) {
            String error = "Flink does not answer: " + StreamhouseException.describe(e);
            if (silence == null) {
                LOG.warn("{}", error);
            }
            silence = error;
            return null;
        }
    }

    /** In place of {@link #converge}, while Flink does not answer. */
    void unknown(List<Job> wanted) {
        seen = wanted.stream()
                .map(job -> new Seen(
                        job,
                        "unknown",
                        silence,
                        Optional.ofNullable(runs.get(job.subjectId()))
                                .map(run -> run.seen().restarts())
                                .orElse(0L)))
                .toList();
    }

    /**
     * Starts and cancels jobs, and returns the subjects of those that are to stop and have not yet.
     *
     * @param undecided the subjects of which it is not yet known whether they are wanted
     * @param exists whether the catalog still has a subject
     */
    Set<Long> converge(
            Map<Long, List<JobCluster.Listed>> listed,
            List<Job> wanted,
            LongPredicate undecided,
            LongPredicate exists) {
        Set<Long> subjects = wanted.stream().map(Job::subjectId).collect(Collectors.toSet());
        Set<Long> stopping = new HashSet<>();
        for (JobRun run : List.copyOf(runs.values())) {
            long subject = run.job().subjectId();
            if (run.isUnwanted() || !(subjects.contains(subject) || undecided.test(subject))) {
                if (run.stop(listed.getOrDefault(subject, List.of()))) {
                    runs.remove(subject);
                    numbers.put(subject, run.number() + 1);
                } else {
                    stopping.add(subject);
                }
            }
        }
        numbers.keySet().removeIf(subject -> !exists.test(subject));
        for (Job job : wanted) {
            JobRun run = runs.computeIfAbsent(
                    job.subjectId(),
                    subject -> new JobRun(
                            job,
                            new JobRun.Setting(cluster, ids, job.slowToBuild() ? builders : Runnable::run, clock),
                            numbers.getOrDefault(subject, 0)));
            if (!run.isUnwanted()) {
                run.tend(listed.getOrDefault(job.subjectId(), List.of()));
            }
            if (run.isAdopted() && rehearsed.add(job.kind())) {
                rehearse(job);
            }
        }
        listed.forEach((subject, jobs) -> {
            if (!runs.containsKey(subject) && !undecided.test(subject) && !JobRun.cancel(cluster, jobs)) {
                stopping.add(subject);
            }
        });
        seen = runs.values().stream()
                .filter(run -> subjects.contains(run.job().subjectId()))
                .map(JobRun::seen)
                .toList();
        return stopping;
    }

    /** Once the take-over is past, so that an adopted job's first restart need not wait for Flink's planner to load. */
    private void rehearse(Job job) {
        CompletableFuture.delayedExecutor(REHEARSAL_DELAY_SECONDS, TimeUnit.SECONDS, builders)
                .execute(() -> {
                    try {
                        job.rehearse();
                    } catch (RuntimeException e) {
                        LOG.debug("{} could not be rehearsed", job.name(), e);
                    }
                });
    }

    boolean isStarting() {
        return runs.values().stream().anyMatch(JobRun::isStarting);
    }

    List<Seen> seen() {
        return seen;
    }

    @Override
    public void close() {
        builders.shutdownNow();
    }
}
