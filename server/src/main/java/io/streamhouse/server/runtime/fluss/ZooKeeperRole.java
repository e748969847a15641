package io.streamhouse.server.runtime.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Key;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.roles.Role;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.FatalErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.jspecify.annotations.Nullable;

/** One member of a ZooKeeper ensemble, which may be its only one. It is ready while it is part of a majority. */
public final class ZooKeeperRole extends QuorumPeerMain implements Role {
    private static final int TICK_MILLIS = 500;
    /** A frozen leader must be replaced well within a session. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(4);

    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(15);

    private final FatalErrors fatal = new FatalErrors("ZooKeeper");
    private final ScheduledExecutorService purging = EmbeddedZooKeeper.purger();
    private volatile @Nullable QuorumPeer peer;

    private ZooKeeperRole() {}

    /** Returns at once, and looks for the other members meanwhile. */
    @SuppressWarnings("FutureReturnValueIgnored") // The purge catches its own failures.
    public static Role start(RoleContext context) throws Exception {
        Path directory = context.home().resolve("zookeeper");
        Properties properties = properties(context.config().cluster(), context.ports(), directory);
        ZooKeeperRole role = new ZooKeeperRole();
        System.setProperty("zookeeper.admin.enableServer", "false");
        System.setProperty("zookeeper.jmx.log4j.disable", "true");
        System.setProperty("zookeeper.fastleader.maxNotificationInterval", "1000");
        EmbeddedZooKeeper.prepare(directory, role.fatal);
        QuorumPeerConfig settings = new QuorumPeerConfig();
        settings.parseProperties(properties);
        role.fatal.arm();
        new Thread(() -> role.serve(settings), "zookeeper").start();
        role.purging.scheduleWithFixedDelay(() -> EmbeddedZooKeeper.purge(directory), 10, 600, TimeUnit.SECONDS);
        return role;
    }

    private static Properties properties(ClusterConfig cluster, Ports ports, Path directory) throws IOException {
        List<String> members = Key.ZOOKEEPER_SERVERS.require(cluster.zooKeepers());
        ClusterConfig.Node node = cluster.node();
        int own = members.indexOf(bracketed(node.address()) + ":" + ports.zooKeeper());
        if (own < 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    Key.ZOOKEEPER_SERVERS + " does not name this process, " + node.address() + ":" + ports.zooKeeper(),
                    "Write its " + Key.NODE_ADDRESS + " there, with the port " + Ports.ZOOKEEPER_OFFSET
                            + " after --port.");
        }
        claim(directory, own + 1);
        Map<String, Object> values = new HashMap<>(Map.of(
                "dataDir",
                directory,
                "clientPortAddress",
                node.bind().getHostAddress(),
                "clientPort",
                ports.zooKeeper(),
                "tickTime",
                TICK_MILLIS,
                "syncLimit",
                LONGEST_SILENCE.toMillis() / TICK_MILLIS,
                "initLimit",
                JOIN_TIMEOUT.toMillis() / TICK_MILLIS,
                "minSessionTimeout",
                ClusterConfig.SHORTEST_SESSION.toMillis(),
                "maxSessionTimeout",
                ClusterConfig.LONGEST_SESSION.toMillis(),
                "standaloneEnabled",
                false,
                "quorumListenOnAllIPs",
                node.bind().isAnyLocalAddress()));
        for (int index = 0; index < members.size(); index++) {
            String member = members.get(index);
            int colon = member.lastIndexOf(':');
            Ports its = new Ports(Integer.parseInt(member.substring(colon + 1)) - Ports.ZOOKEEPER_OFFSET);
            // A member listens at its own entry.
            String host = index == own && !node.bind().isAnyLocalAddress()
                    ? bracketed(node.bind().getHostAddress())
                    : member.substring(0, colon);
            values.put("server." + (index + 1), host + ":" + its.zooKeeperQuorum() + ":" + its.zooKeeperElection());
        }
        Properties properties = new Properties();
        values.forEach((key, value) -> properties.setProperty(key, value.toString()));
        return properties;
    }

    private static String bracketed(String host) {
        return host.contains(":") ? "[" + host + "]" : host;
    }

    private static void claim(Path directory, int id) throws IOException {
        Path file = Directories.create(directory).resolve("myid");
        String stored = Files.exists(file) ? Files.readString(file).strip() : "";
        if (stored.isEmpty()) {
            Files.writeString(file, id + "\n");
        } else if (!stored.equals(Integer.toString(id))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    directory + " belongs to number " + stored + " of " + Key.ZOOKEEPER_SERVERS
                            + ", and this process is number " + id,
                    "Keep the servers in their order, and add new ones at the end.");
        }
    }

    private void serve(QuorumPeerConfig settings) {
        try {
            runFromConfig(settings);
            fatal.report(new IllegalStateException("ZooKeeper has stopped"));
        } catch (Exception failure) {
            fatal.report(fatal.couldNotStart(
                    "port " + settings.getClientPortAddress().getPort(), failure));
        }
    }

    @Override
    protected QuorumPeer getQuorumPeer() throws SaslException {
        QuorumPeer made = super.getQuorumPeer();
        peer = made;
        return made;
    }

    @Override
    public boolean isReady() {
        QuorumPeer running = peer;
        return running != null && running.getZabState() == QuorumPeer.ZabState.BROADCAST;
    }

    @Override
    public void close() {
        fatal.disarm();
        purging.shutdown();
        super.close();
    }
}
