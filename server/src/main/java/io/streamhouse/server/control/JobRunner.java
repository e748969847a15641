package io.streamhouse.server.control;

import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.ServiceJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the jobs on a Flink cluster those that are wanted. Jobs are told apart by name. */
public final class JobRunner {
    /**
     * A job that should run.
     *
     * @param subjectId the catalog's id of the source that it serves, or 0
     */
    record Wanted(String name, String kind, long subjectId, Service service) {}

    /** A wanted job as last seen. */
    record Seen(Wanted job, JobStatus status) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final long PATIENCE_SECONDS = 60;

    private final MiniCluster cluster;
    private volatile List<Seen> seen = List.of();

    public JobRunner(MiniCluster cluster) {
        this.cluster = cluster;
    }

    /** Submits and cancels jobs, and returns the names of those that are not wanted and have not stopped yet. */
    Set<String> converge(List<Wanted> wanted) throws InterruptedException, ExecutionException, TimeoutException {
        Map<String, JobStatusMessage> running = new HashMap<>();
        await(cluster.listJobs()).stream()
                .filter(job -> !job.getJobState().isGloballyTerminalState())
                .forEach(job -> running.put(job.getJobName(), job));
        List<Seen> now = new ArrayList<>();
        for (Wanted job : wanted) {
            JobStatusMessage found = running.remove(job.name());
            if (found == null) {
                JobID id = await(cluster.submitJob(ServiceJob.of(job.name(), job.service(), 1)))
                        .getJobID();
                LOG.info("Submitted {} as {}", job.name(), id);
            }
            now.add(new Seen(job, found == null ? JobStatus.INITIALIZING : found.getJobState()));
        }
        for (JobStatusMessage unwanted : running.values()) {
            if (unwanted.getJobState() != JobStatus.CANCELLING) {
                await(cluster.cancelJob(unwanted.getJobId()));
            }
        }
        seen = List.copyOf(now);
        return running.keySet();
    }

    List<Seen> seen() {
        return seen;
    }

    private static <T> T await(CompletableFuture<T> call)
            throws InterruptedException, ExecutionException, TimeoutException {
        return call.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }
}
