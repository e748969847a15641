package io.streamhouse.server.fluss;

import static java.util.Objects.requireNonNull;

import io.streamhouse.server.config.Key;
import io.streamhouse.server.roles.Role;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.FatalErrors;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.server.zk.data.LeaderAndIsr;
import org.apache.fluss.server.zk.data.ZkData;
import org.rocksdb.NativeLibraryLoader;

/** A Fluss tablet server. It is ready once it has caught up with all its tables, so that the next one may be stopped. */
public final class TabletRole implements Role {
    private static final Duration ROUND = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final int WORKERS = 16;

    private final int id;
    private final Membership member;
    private final TabletParts parts;
    private volatile boolean caughtUp;
    private long coordinator;
    private long reviewedNanos = System.nanoTime();
    private Set<Duty> unheard = Set.of();

    private TabletRole(int id, Membership member, TabletParts parts) {
        this.id = id;
        this.member = member;
        this.parts = parts;
    }

    /** Waits for ZooKeeper, and for the session of its last run to end. */
    public static Role start(RoleContext context) throws Exception {
        int id = Key.NODE_ID.require(context.config().cluster().node().id());
        Path directory = context.home().resolve("tablets");
        int port = context.ports().tablet();
        Configuration options = ClusterOptions.of(context.config(), directory, port, WORKERS);
        options.set(ConfigOptions.TABLET_SERVER_ID, id);
        NativeLibraryLoader.getInstance()
                .loadLibrary(context.home().resolve("tmp").toString());
        HalfOpenTables.refuse();
        FatalErrors fatal = new FatalErrors("Fluss");
        Membership member = Membership.join(options, fatal);
        try {
            Membership.await(
                    "another tablet server " + id + " to leave",
                    () -> member.version(ZkData.ServerIdZNode.path(id)) == 0);
            TabletDisk.prepare(directory, id, member.zooKeeper());
            TabletRole role = new TabletRole(id, member, new TabletParts(options, member, fatal));
            role.coordinator = member.version(ZkData.CoordinatorZNode.path());
            role.parts.register();
            member.repeat(ROUND, role::round);
            return role;
        } catch (Exception failure) {
            member.close();
            throw fatal.couldNotStart("port " + port, failure);
        }
    }

    private void round() throws Exception {
        long present = member.version(ZkData.CoordinatorZNode.path());
        parts.hangUpOnThoseGone(present == 0 || present != coordinator);
        if (present == 0 || present != coordinator) {
            reviewedNanos = System.nanoTime();
            unheard = Set.of();
        }
        coordinator = present;
        boolean due = System.nanoTime() - reviewedNanos > PATIENCE.toNanos();
        if (caughtUp && !due) {
            return;
        }
        List<Duty> led = Duty.of(member.zooKeeper(), id).stream()
                .filter(duty -> duty.state() != null && duty.state().leader() != LeaderAndIsr.NO_LEADER)
                .toList();
        caughtUp = caughtUp
                || led.stream().allMatch(duty -> isHeard(duty) && duty.inSync().contains(id));
        if (due) {
            requireOrders(led);
        }
    }

    /** The coordinator sends each order once, even if it cannot connect. A server that registers anew gets them all again. */
    private void requireOrders(List<Duty> led) {
        Set<Duty> before = unheard;
        unheard = led.stream().filter(duty -> !isHeard(duty)).collect(Collectors.toSet());
        reviewedNanos = System.nanoTime();
        if (!Collections.disjoint(before, unheard) && parts.sinceLastOrder().compareTo(PATIENCE) > 0) {
            member.end("The coordinator has not reached it at its node.address");
        }
    }

    private boolean isHeard(Duty duty) {
        return parts.replica(duty.bucket())
                .filter(replica ->
                        replica.getLeaderEpoch() >= requireNonNull(duty.state()).leaderEpoch())
                .isPresent();
    }

    @Override
    public boolean isReady() {
        return caughtUp && member.holdsLease();
    }

    /** The session ends first, which hands its tables to the others. */
    @Override
    public void close() {
        member.close();
        parts.close();
    }
}
