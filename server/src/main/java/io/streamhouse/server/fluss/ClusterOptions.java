package io.streamhouse.server.fluss;

import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Key;
import io.streamhouse.server.runtime.fluss.FlussOptions;
import io.streamhouse.storage.hot.fluss.Sasl;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FileSystem;

/** How Fluss is set up as a cluster, beyond what it is on one machine. */
final class ClusterOptions {
    /** Less often than on one machine, since each is several requests to S3 for each busy table. */
    private static final Duration SNAPSHOT_INTERVAL = Duration.ofSeconds(30);

    private static final String LISTENER = "FLUSS";

    private ClusterOptions() {}

    /** Also sets up Fluss's file systems, which belong to the process. */
    static Configuration of(Config config, Path data, int port, int workers) {
        ClusterConfig cluster = config.cluster();
        String remote = Key.FLUSS_REMOTE_STORAGE.require(cluster.fluss().remoteStorage());
        Configuration options = FlussOptions.of(
                data, remote, String.join(",", Key.ZOOKEEPER_SERVERS.require(cluster.zooKeepers())), SNAPSHOT_INTERVAL);
        options.set(ConfigOptions.ZOOKEEPER_SESSION_TIMEOUT, cluster.sessionTimeout());
        options.set(ConfigOptions.ZOOKEEPER_CONNECTION_TIMEOUT, cluster.sessionTimeout());
        options.set(ConfigOptions.ZOOKEEPER_MAX_RETRY_ATTEMPTS, 6);

        options.set(ConfigOptions.BIND_LISTENERS, listener(cluster.node().bind().getHostAddress(), port));
        options.set(ConfigOptions.ADVERTISED_LISTENERS, listener(cluster.node().address(), port));
        options.set(ConfigOptions.NETTY_SERVER_NUM_WORKER_THREADS, workers);
        options.set(ConfigOptions.CLIENT_CONNECT_TIMEOUT, Duration.ofSeconds(5));
        // The coordinator never repeats an order, so one must not meet a connection that is closing.
        options.set(ConfigOptions.NETTY_CONNECTION_MAX_IDLE_TIME, Duration.ofDays(365));

        // A write is acknowledged once every replica in sync has synced it, and there must be two.
        options.set(
                ConfigOptions.LOG_REPLICA_MIN_IN_SYNC_REPLICAS_NUMBER,
                Math.min(2, cluster.fluss().replicas()));
        options.set(
                ConfigOptions.LOG_REPLICA_MAX_LAG_TIME, cluster.sessionTimeout().dividedBy(2));
        options.set(ConfigOptions.LOG_REPLICA_FETCH_BACKOFF_INTERVAL, Duration.ofMillis(200));

        String password = cluster.fluss().password();
        if (password != null) {
            Sasl.require(options, LISTENER, cluster.fluss().user(), password);
        }
        FileSystem.initialize(S3FileSystemPlugin.options(config.s3()), null);
        return options;
    }

    private static String listener(String host, int port) {
        return LISTENER + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
