package io.streamhouse.server.control;

import io.streamhouse.sql.SqlService;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.jspecify.annotations.Nullable;

/** Runs the wanted jobs on a Flink cluster that lives no longer than it does, and leaves others' jobs alone. */
public final class JobRunner implements AutoCloseable {
    /** A wanted job as last seen. */
    record Seen(Job job, String state, @Nullable String error, long restarts) {}

    private static final long PATIENCE_SECONDS = 60;
    private static final int BUILDERS = 2;

    private final MiniCluster cluster;
    private final Clock clock;
    private final ExecutorService builders = Executors.newFixedThreadPool(BUILDERS, task -> {
        Thread thread = new Thread(null, task, "job-builder", SqlService.STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    });
    private final Map<String, JobRun> runs = new LinkedHashMap<>();
    private volatile List<Seen> seen = List.of();

    public JobRunner(MiniCluster cluster, Clock clock) {
        this.cluster = cluster;
        this.clock = clock;
    }

    /** Starts and cancels jobs, and returns the subjects of those that are to stop and have not yet. */
    Set<Long> converge(List<Job> wanted) throws InterruptedException, ExecutionException, TimeoutException {
        Map<JobID, JobStatus> statuses = new HashMap<>();
        cluster.listJobs()
                .get(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .forEach(job -> statuses.put(job.getJobId(), job.getJobState()));
        Set<String> names = wanted.stream().map(Job::name).collect(Collectors.toSet());
        runs.values()
                .removeIf(run -> (run.isUnwanted() || !names.contains(run.job().name())) && run.stop(statuses));
        for (Job job : wanted) {
            JobRun run = runs.computeIfAbsent(
                    job.name(), name -> new JobRun(job, cluster, job.slowToBuild() ? builders : Runnable::run, clock));
            if (!run.isUnwanted()) {
                run.tend(statuses);
            }
        }
        seen = runs.values().stream()
                .filter(run -> names.contains(run.job().name()))
                .map(JobRun::seen)
                .toList();
        return runs.values().stream()
                .filter(JobRun::isUnwanted)
                .map(run -> run.job().subjectId())
                .collect(Collectors.toSet());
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
