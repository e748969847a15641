package io.streamhouse.server.runtime.flink;

import io.streamhouse.server.control.JobCluster;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.FatalErrors;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.RpcServiceSharing;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Flink cluster in this process, on loopback. It keeps nothing across restarts. If it fails, the process ends. */
public final class EmbeddedFlink implements JobCluster {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFlink.class);
    private static final String LOOPBACK = "127.0.0.1";
    private static final int SLOTS = 128;
    /** Enough for the sorts and hash joins of a batch query. None of it is taken until a job asks for it. */
    private static final long MANAGED_MEBIBYTES_PER_SLOT = 128;

    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    private final FatalErrors fatal = new FatalErrors("Flink");
    private final MiniCluster cluster;

    private final int webPort;

    private EmbeddedFlink(Configuration options) {
        webPort = options.get(RestOptions.PORT);
        cluster = new Cluster(
                new MiniClusterConfiguration.Builder()
                        .setConfiguration(options)
                        .setCommonBindAddress(LOOPBACK)
                        .setRpcServiceSharing(RpcServiceSharing.SHARED)
                        .setNumTaskManagers(1)
                        .setNumSlotsPerTaskManager(SLOTS)
                        .build(),
                fatal);
    }

    /** Uses, and first empties, only the folder {@code tmp} of the directory. */
    public static EmbeddedFlink start(Path directory, int webPort) {
        Path temporary = Directories.createEmpty(directory.toAbsolutePath().resolve("tmp"));
        EmbeddedFlink flink = new EmbeddedFlink(alone(temporary, webPort));
        try {
            flink.cluster.start();
        } catch (Exception failure) {
            flink.close();
            throw flink.fatal.couldNotStart("port " + webPort, failure);
        }
        FlinkShutdownHooks.remove();
        flink.fatal.arm();
        return flink;
    }

    /** What holds for this Flink and for a cluster's alike. */
    public static Configuration options(Path temporary, int slots) {
        Configuration options = new Configuration();
        options.set(CoreOptions.TMP_DIRS, temporary.toString());
        options.set(WebOptions.TMP_DIR, temporary.toString());
        options.set(SecurityOptions.DELEGATION_TOKENS_ENABLED, false);
        options.set(WebOptions.SUBMIT_ENABLE, false);
        options.set(WebOptions.RESCALE_ENABLE, false);

        options.set(TaskManagerOptions.NUM_TASK_SLOTS, slots);
        options.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(slots * MANAGED_MEBIBYTES_PER_SLOT));
        options.setString("state.backend.forst.memory.fixed-per-slot", "32m");
        options.set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(64));
        options.set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(64));
        // By default each result of a batch task would take a quarter of those buffers.
        options.set(NettyShuffleEnvironmentOptions.NETWORK_SORT_SHUFFLE_MIN_BUFFERS, 32);
        options.set(TaskManagerOptions.NETWORK_BATCH_SHUFFLE_READ_MEMORY, MemorySize.ofMebiBytes(32));

        // The memory that the state on disk of all jobs shares.
        options.setString("state.backend.forst.memory.fixed-per-tm", "256m");
        // Finished jobs are kept for the web UI.
        options.set(JobManagerOptions.JOB_STORE_MAX_CAPACITY, 100);
        return options;
    }

    private static Configuration alone(Path temporary, int webPort) {
        Configuration options = options(temporary, SLOTS);
        for (var address : List.of(
                JobManagerOptions.ADDRESS,
                JobManagerOptions.BIND_HOST,
                TaskManagerOptions.HOST,
                TaskManagerOptions.BIND_HOST)) {
            options.set(address, LOOPBACK);
        }
        listen(options, webPort);
        // A user's task that will not stop must not end the process.
        options.set(TaskManagerOptions.TASK_CANCELLATION_TIMEOUT, Duration.ZERO);

        // Its parts share a process, so silence means a busy or sleeping machine, never a lost one.
        options.set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(7));
        options.set(HeartbeatManagerOptions.HEARTBEAT_RPC_FAILURE_THRESHOLD, -1);
        options.set(RpcOptions.ASK_TIMEOUT_DURATION, Duration.ofMinutes(5));
        options.set(TaskManagerOptions.SLOT_TIMEOUT, Duration.ofMinutes(5));
        return options;
    }

    /** Sets up one of Flink's HTTP ports. By default it would let any web page read its answers. */
    static void listen(Configuration options, int port) {
        options.set(RestOptions.ADDRESS, LOOPBACK);
        options.set(RestOptions.BIND_ADDRESS, LOOPBACK);
        options.set(RestOptions.PORT, port);
        options.set(RestOptions.BIND_PORT, Integer.toString(port));
        options.set(RestOptions.SERVER_NUM_THREADS, 2);
        options.set(ForeignPages.REFUSED, true);
        options.set(WebOptions.ACCESS_CONTROL_ALLOW_ORIGIN, "http://" + LOOPBACK + ":" + port);
    }

    public MiniCluster cluster() {
        return cluster;
    }

    @Override
    public CompletableFuture<List<Listed>> list() {
        return cluster.listJobs()
                .thenApply(jobs -> jobs.stream()
                        .map(job -> new Listed(job.getJobId(), job.getJobState(), false))
                        .toList());
    }

    @Override
    public CompletableFuture<?> submit(JobGraph graph) {
        return cluster.submitJob(graph);
    }

    @Override
    public CompletableFuture<JobResult> result(JobID id) {
        return cluster.requestJobResult(id);
    }

    @Override
    public CompletableFuture<?> cancel(JobID id) {
        return cluster.cancelJob(id);
    }

    @Override
    public Map<String, String> clientOptions() {
        return Map.of("rest.address", LOOPBACK, "rest.port", Integer.toString(webPort));
    }

    @Override
    public void close() {
        stop(fatal, cluster::closeAsync);
    }

    /** Stops this Flink or one of a cluster's roles, in bounded time. */
    public static void stop(FatalErrors fatal, Supplier<CompletableFuture<?>> stopping) {
        fatal.disarm();
        try {
            stopping.get().get(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException failure) {
            LOG.warn("Flink did not stop cleanly", failure);
        }
    }

    /** On a fatal error Flink logs it and quietly stops the cluster, or just its task manager. */
    @SuppressWarnings("try") // The inherited close() is never called.
    private static final class Cluster extends MiniCluster {
        private final FatalErrors fatal;

        Cluster(MiniClusterConfiguration configuration, FatalErrors fatal) {
            super(configuration);
            this.fatal = fatal;
        }

        @Override
        public CompletableFuture<Void> closeAsync() {
            fatal.report(new IllegalStateException("its job manager stopped"));
            return super.closeAsync();
        }

        @Override
        public CompletableFuture<Void> closeAsyncWithoutCleaningHighAvailabilityData() {
            fatal.report(new IllegalStateException("its job manager stopped"));
            return super.closeAsyncWithoutCleaningHighAvailabilityData();
        }

        @Override
        public CompletableFuture<Void> terminateTaskManager(int index) {
            fatal.report(new IllegalStateException("its task manager stopped"));
            return super.terminateTaskManager(index);
        }
    }
}
