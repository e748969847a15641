package io.streamhouse.server.flink;

import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Key;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.flink.EmbeddedFlink;
import io.streamhouse.server.runtime.flink.ForeignPages;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.security.contexts.NoOpSecurityContextFactory;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.util.NetUtils;

/** How Flink is set up as a cluster that mends the loss of any one process within seconds. */
final class FlinkOptions {
    /** As good as for ever, and short enough for Flink's timers. */
    private static final Duration LONG = Duration.ofDays(100);

    private static final int BEATS_IN_A_SESSION = 5;

    private FlinkOptions() {}

    /** All that a client needs. */
    static Configuration leaderInZooKeeper(ClusterConfig settings) {
        Configuration options = new Configuration();
        options.set(HighAvailabilityOptions.HA_MODE, "zookeeper");
        options.set(HighAvailabilityOptions.HA_CLUSTER_ID, "streamhouse");
        options.set(
                HighAvailabilityOptions.HA_ZOOKEEPER_QUORUM,
                String.join(",", Key.ZOOKEEPER_SERVERS.require(settings.zooKeepers())));
        options.set(HighAvailabilityOptions.ZOOKEEPER_SESSION_TIMEOUT, settings.sessionTimeout());
        options.set(HighAvailabilityOptions.ZOOKEEPER_CONNECTION_TIMEOUT, settings.sessionTimeout());
        options.set(HighAvailabilityOptions.ZOOKEEPER_RETRY_WAIT, Duration.ofMillis(200));
        options.set(HighAvailabilityOptions.ZOOKEEPER_MAX_RETRY_WAIT, Duration.ofSeconds(2));
        options.set(HighAvailabilityOptions.ZOOKEEPER_MAX_RETRY_ATTEMPTS, 10);
        options.set(HighAvailabilityOptions.ZOOKEEPER_ENSEMBLE_TRACKING, false);
        // The loss of one ZooKeeper server would otherwise restart every job.
        options.set(HighAvailabilityOptions.ZOOKEEPER_TOLERATE_SUSPENDED_CONNECTIONS, true);
        options.set(SecurityOptions.ZOOKEEPER_SASL_DISABLE, true);
        return options;
    }

    static Configuration jobManager(RoleContext context) {
        Configuration options = common(context);
        ClusterConfig.Node node = context.config().cluster().node();
        String web = Integer.toString(context.ports().flinkWeb());
        options.set(JobManagerOptions.ADDRESS, node.address());
        options.set(JobManagerOptions.BIND_HOST, node.bind().getHostAddress());
        options.set(
                HighAvailabilityOptions.HA_JOB_MANAGER_PORT_RANGE,
                Integer.toString(context.ports().jobManager()));
        options.set(BlobServerOptions.PORT, Integer.toString(context.ports().flinkBlobs()));
        options.set(RestOptions.ADDRESS, node.address());
        options.set(RestOptions.BIND_ADDRESS, node.bind().getHostAddress());
        options.set(RestOptions.BIND_PORT, web);
        options.set(ForeignPages.REFUSED, true);
        options.set(ForeignPages.ANY_NAME, true);
        options.set(
                WebOptions.ACCESS_CONTROL_ALLOW_ORIGIN,
                "http://" + NetUtils.unresolvedHostToNormalizedString(node.address()) + ":" + web);
        options.set(JobManagerOptions.RETRIEVE_TASK_MANAGER_HOSTNAME, false);
        // A job waits for a task manager, rather than fail again and again while there is none.
        options.set(ResourceManagerOptions.STANDALONE_CLUSTER_STARTUP_PERIOD_TIME, LONG);
        options.setString(TaskManagerOptions.TASK_MANAGER_LOAD_BALANCE_MODE.key(), "SLOTS");
        return options;
    }

    static Configuration taskManager(RoleContext context) {
        Configuration options = common(context);
        ClusterConfig.Node node = context.config().cluster().node();
        options.set(TaskManagerOptions.HOST, node.address());
        options.set(TaskManagerOptions.BIND_HOST, node.bind().getHostAddress());
        options.set(
                TaskManagerOptions.RPC_PORT, Integer.toString(context.ports().taskManager()));
        options.set(NettyShuffleEnvironmentOptions.DATA_PORT, context.ports().flinkData());
        options.set(
                TaskManagerOptions.TASK_MANAGER_RESOURCE_ID,
                node.address() + "-" + Long.toHexString(System.currentTimeMillis()));
        options.set(TaskManagerOptions.REGISTRATION_TIMEOUT, LONG);
        // A task that will not stop ends the process, whose other jobs then move.
        options.set(TaskManagerOptions.TASK_CANCELLATION_TIMEOUT, Duration.ofSeconds(45));
        return TaskExecutorResourceUtils.adjustForLocalExecution(options);
    }

    private static Configuration common(RoleContext context) {
        ClusterConfig settings = context.config().cluster();
        String storage = Key.FLINK_STORAGE.require(settings.flink().storage());
        Configuration options = leaderInZooKeeper(settings);
        options.addAll(EmbeddedFlink.options(
                context.home().resolve("tmp"), settings.flink().slots()));
        options.addAll(StoreFileSystems.options(storage, context.config().s3()));
        options.set(
                HighAvailabilityOptions.HA_STORAGE_PATH,
                (storage.startsWith("/") ? "file:" : "") + storage + "/recovery");
        options.set(
                MetricOptions.QUERY_SERVICE_PORT,
                Integer.toString(context.ports().flinkMetrics()));
        // The Hadoop on the class path is only there for Parquet, and nobody logs in to it.
        options.set(SecurityOptions.SECURITY_MODULE_FACTORY_CLASSES, List.of());
        options.set(
                SecurityOptions.SECURITY_CONTEXT_FACTORY_CLASSES, List.of(NoOpSecurityContextFactory.class.getName()));

        // A dead process refuses connections, and is given up after two beats. A frozen one takes the whole time.
        Duration beat = settings.sessionTimeout().dividedBy(BEATS_IN_A_SESSION);
        options.set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, beat);
        options.set(
                HeartbeatManagerOptions.HEARTBEAT_TIMEOUT,
                settings.sessionTimeout().plus(beat));
        options.set(RpcOptions.ASK_TIMEOUT_DURATION, settings.sessionTimeout().multipliedBy(2));
        options.set(ClusterOptions.INITIAL_REGISTRATION_TIMEOUT, Duration.ofSeconds(1));
        options.set(ClusterOptions.MAX_REGISTRATION_TIMEOUT, Duration.ofSeconds(5));
        options.set(ClusterOptions.ERROR_REGISTRATION_DELAY, Duration.ofSeconds(1));
        options.set(ClusterOptions.REFUSED_REGISTRATION_DELAY, Duration.ofSeconds(1));
        return options;
    }
}
