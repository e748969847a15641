package io.streamhouse.stock;

import java.io.File;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.fluss.flink.tiering.LakeTieringJobBuilder;
import org.apache.fluss.server.coordinator.CoordinatorServer;
import org.apache.fluss.server.tablet.TabletServer;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** ZooKeeper, Fluss, Flink and Fluss's tiering job, on loopback. docs/benchmarks.md gives each setting's reason. */
record StockServers(Path directory, int firstPort) {
    static final String HOST = "127.0.0.1";
    private static final int SLOTS = 32;

    void start() throws Exception {
        File zooKeeper = Files.createDirectories(directory.resolve("zookeeper")).toFile();
        ServerCnxnFactory.createFactory(new InetSocketAddress(HOST, firstPort), 20)
                .startup(new ZooKeeperServer(zooKeeper, zooKeeper, 10_000));
        new CoordinatorServer(fluss(firstPort + 1)).start();
        new TabletServer(fluss(firstPort + 2)).start();
        new MiniCluster(new MiniClusterConfiguration.Builder()
                        .setConfiguration(flink(Map.of(
                                "rest.bind-port",
                                Integer.toString(firstPort + 3),
                                "rest.bind-address",
                                HOST,
                                "jobmanager.rpc.address",
                                HOST,
                                "jobmanager.bind-host",
                                HOST,
                                "taskmanager.host",
                                HOST,
                                "taskmanager.bind-host",
                                HOST,
                                "taskmanager.memory.managed.size",
                                "1g",
                                "taskmanager.memory.network.min",
                                "256m",
                                "taskmanager.memory.network.max",
                                "256m",
                                "security.delegation.tokens.enabled",
                                "false")))
                        .setCommonBindAddress(HOST)
                        .setNumSlotsPerTaskManager(SLOTS)
                        .build())
                .start();
        LakeTieringJobBuilder.newBuilder(
                        new StreamExecutionEnvironment(flink(Map.of())),
                        flussOptions(Map.of("bootstrap.servers", bootstrap(), "tiering.poll.table.interval", "500ms")),
                        flussOptions(Map.of("metastore", "filesystem", "warehouse", path("lake"))),
                        flussOptions(Map.of()),
                        "paimon")
                .build();
    }

    String bootstrap() {
        return HOST + ":" + (firstPort + 1);
    }

    String path(String name) {
        return directory.resolve(name).toString();
    }

    private org.apache.fluss.config.Configuration fluss(int port) {
        return flussOptions(Map.of(
                "zookeeper.address",
                HOST + ":" + firstPort,
                "bind.listeners",
                "FLUSS://" + HOST + ":" + port,
                "tablet-server.id",
                "0",
                "data.dir",
                path("tablets"),
                "remote.data.dir",
                path("remote"),
                "log.flush.interval-messages",
                "1",
                "log.index.interval-size",
                "16k",
                "datalake.format",
                "paimon",
                "datalake.paimon.metastore",
                "filesystem",
                "datalake.paimon.warehouse",
                path("lake")));
    }

    static org.apache.fluss.config.Configuration flussOptions(Map<String, String> options) {
        return org.apache.fluss.config.Configuration.fromMap(options);
    }

    /** The settings of a job on this cluster. */
    Configuration flink(Map<String, String> added) {
        Map<String, String> options = new HashMap<>(Map.of(
                "execution.target",
                "remote",
                "rest.address",
                HOST,
                "rest.port",
                Integer.toString(firstPort + 3),
                "parallelism.default",
                Integer.toString(Runtime.getRuntime().availableProcessors()),
                "pipeline.object-reuse",
                "true",
                "table.local-time-zone",
                "UTC"));
        options.putAll(added);
        return Configuration.fromMap(options);
    }
}
