package io.streamhouse.server.fluss;

import io.streamhouse.server.roles.Role;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.FatalErrors;
import io.streamhouse.server.runtime.fluss.Coordinator;
import io.streamhouse.server.runtime.fluss.HalfMadeTables;
import java.time.Duration;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.server.coordinator.CoordinatorServer;
import org.apache.fluss.server.zk.data.ZkData;
import org.apache.fluss.shaded.curator5.org.apache.curator.framework.CuratorFramework;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.CreateMode;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.KeeperException;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.data.Stat;

/** Fluss's coordinator, which creates tables and elects their leaders. It keeps nothing on its disk. */
public final class CoordinatorRole implements Role {
    /** Held from before the repairs, which must not run beside another coordinator. */
    private static final String TURN_NODE = "/streamhouse_coordinator";

    private static final Duration ROUND = Duration.ofMillis(500);
    private static final int WORKERS = 4;

    private final FatalErrors fatal;
    private final Membership member;
    private final CoordinatorServer server;

    private CoordinatorRole(FatalErrors fatal, Membership member, CoordinatorServer server) {
        this.fatal = fatal;
        this.member = member;
        this.server = server;
    }

    /** Waits for ZooKeeper, and for any other coordinator to go. */
    public static Role start(RoleContext context) throws Exception {
        int port = context.ports().coordinator();
        Configuration options =
                ClusterOptions.of(context.config(), context.home().resolve("tmp"), port, WORKERS);
        FatalErrors fatal = new FatalErrors("Fluss");
        Membership member = Membership.join(options, fatal);
        try {
            String node = ZkData.CoordinatorZNode.path();
            Membership.await("another coordinator to leave", () -> takeTurn(member) && member.version(node) == 0);
            HalfMadeTables.remove(member.zooKeeper());
            CoordinatorServer server = new Coordinator(options, fatal);
            server.start();
            long registration = member.version(node);
            member.repeat(ROUND, () -> {
                // The server has a session of its own.
                if (member.version(node) != registration) {
                    member.end("Its session in ZooKeeper has ended");
                }
            });
            Mender mender = new Mender(
                    server.getCoordinatorEventProcessor(),
                    member.zooKeeper(),
                    context.config().cluster().fluss());
            member.repeat(Mender.PERIOD, mender::round);
            return new CoordinatorRole(fatal, member, server);
        } catch (Exception failure) {
            member.close();
            throw fatal.couldNotStart("port " + port, failure);
        }
    }

    private static boolean takeTurn(Membership member) throws Exception {
        CuratorFramework client = member.zooKeeper().getCuratorClient();
        if (member.version(TURN_NODE) == 0) {
            try {
                client.create().withMode(CreateMode.EPHEMERAL).forPath(TURN_NODE);
            } catch (KeeperException.NodeExistsException taken) {
                return false;
            }
        }
        Stat turn = client.checkExists().forPath(TURN_NODE);
        return turn != null
                && turn.getEphemeralOwner()
                        == client.getZookeeperClient().getZooKeeper().getSessionId();
    }

    @Override
    public boolean isReady() {
        return member.holdsLease();
    }

    @Override
    public void close() {
        // The next coordinator also waits for the server's own registration.
        member.close();
        fatal.stop(server.closeAsync());
    }
}
