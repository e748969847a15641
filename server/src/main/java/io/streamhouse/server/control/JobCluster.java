package io.streamhouse.server.control;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;

/** The Flink that runs jobs, in this process or elsewhere. No call waits, and each future ends in bounded time. */
public interface JobCluster extends AutoCloseable {
    /**
     * A job that Flink has or has had, whoever submitted it.
     *
     * @param waiting whether some of its tasks have no slot yet
     */
    record Listed(JobID id, JobStatus status, boolean waiting) {}

    /** May leave out a job whose job manager is just starting. */
    CompletableFuture<List<Listed>> list();

    /** After a failure the job may still run. Flink refuses an id that it already has. */
    CompletableFuture<?> submit(JobGraph graph);

    /** Of a job that has ended. */
    CompletableFuture<JobResult> result(JobID id);

    CompletableFuture<?> cancel(JobID id);

    /** The options by which one of Flink's own clients finds it. */
    Map<String, String> clientOptions();

    @Override
    void close();
}
