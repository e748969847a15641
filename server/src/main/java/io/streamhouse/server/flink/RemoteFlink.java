package io.streamhouse.server.flink;

import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.control.JobCluster;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobsOverviewHeaders;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Flink session cluster in other processes, reached by its REST API. Nothing is looked up or sent until the first call. */
public final class RemoteFlink implements JobCluster {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteFlink.class);

    /** A frozen job manager never answers, and the next call may find its successor. */
    private static final Duration ANSWER = Duration.ofSeconds(5);

    private static final Duration SUBMISSION = Duration.ofSeconds(20);
    private static final Duration SUBMISSION_WITH_JARS = Duration.ofMinutes(3);

    /** A client whose connection to ZooKeeper has given up stays so, and is replaced after this long without an answer. */
    private static final Duration SILENCE = Duration.ofSeconds(30);

    private final Configuration options;
    private @Nullable RestClusterClient<String> client;
    private volatile long answeredNanos;
    private boolean closed;

    public RemoteFlink(ClusterConfig settings) {
        URI url = settings.flink().url();
        options = url == null ? FlinkOptions.leaderInZooKeeper(settings) : new Configuration();
        if (url != null) {
            boolean secure = url.getScheme().equals("https");
            options.set(RestOptions.ADDRESS, url.getHost());
            options.set(RestOptions.PORT, url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80);
            options.set(SecurityOptions.SSL_REST_ENABLED, secure);
        }
    }

    private synchronized RestClusterClient<String> client() throws Exception {
        if (client != null && System.nanoTime() - answeredNanos > SILENCE.toNanos()) {
            Thread closing = new Thread(client::close, "flink-client-close");
            closing.setDaemon(true);
            closing.start();
            client = null;
        }
        if (closed) {
            throw new IOException("The server is stopping");
        }
        if (client == null) {
            Configuration own = new Configuration(options);
            // The reconciler decides what to repeat.
            own.set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
            own.set(RestOptions.AWAIT_LEADER_TIMEOUT, ANSWER.dividedBy(2));
            own.set(RestOptions.CONNECTION_TIMEOUT, ANSWER);
            own.set(RestOptions.IDLENESS_TIMEOUT, Duration.ofMinutes(1));
            LOG.debug("Connecting to Flink");
            client = new RestClusterClient<>(own, "streamhouse");
            answeredNanos = System.nanoTime();
        }
        return client;
    }

    private <T> CompletableFuture<T> call(
            Duration patience, Function<RestClusterClient<String>, CompletableFuture<T>> request) {
        try {
            return request.apply(client())
                    .thenApply(answer -> {
                        answeredNanos = System.nanoTime();
                        return answer;
                    })
                    .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (Exception e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // Flink counts tasks by it.
    public CompletableFuture<List<Listed>> list() {
        return call(
                        ANSWER,
                        flink -> flink.sendRequest(
                                JobsOverviewHeaders.getInstance(),
                                EmptyMessageParameters.getInstance(),
                                EmptyRequestBody.getInstance()))
                .thenApply(all -> all.getJobs().stream()
                        .map(job -> new Listed(
                                job.getJobId(),
                                job.getStatus(),
                                job.getTasksPerState()[ExecutionState.SCHEDULED.ordinal()] > 0))
                        .toList());
    }

    /** The files on the graph's class path are this machine's, so they are uploaded with it. */
    @Override
    public CompletableFuture<?> submit(JobGraph graph) {
        graph.addJars(graph.getClasspaths());
        graph.setClasspaths(List.of());
        return call(graph.getUserJars().isEmpty() ? SUBMISSION : SUBMISSION_WITH_JARS, flink -> flink.submitJob(graph));
    }

    @Override
    public CompletableFuture<JobResult> result(JobID id) {
        return call(ANSWER, flink -> flink.requestJobResult(id));
    }

    @Override
    public CompletableFuture<?> cancel(JobID id) {
        return call(ANSWER, flink -> flink.cancel(id));
    }

    @Override
    public Map<String, String> clientOptions() {
        return options.toMap();
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.close();
            client = null;
        }
    }
}
