package io.streamhouse.server.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.runtime.FatalErrors;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.ZooKeeperUtils;
import org.apache.fluss.server.zk.data.ZkData;
import org.apache.fluss.shaded.curator5.org.apache.curator.framework.CuratorFramework;
import org.apache.fluss.shaded.curator5.org.apache.curator.framework.state.ConnectionState;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.data.Stat;
import org.apache.fluss.utils.concurrent.ExecutorThreadFactory;
import org.apache.fluss.utils.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's session in ZooKeeper. Fluss would go on under a new one with what it believed before, so the process ends with
 * the session, and starts afresh.
 */
final class Membership implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration TICK = Duration.ofMillis(250);
    /** Each has a thread, since one that waited for another would look like a pause of the process. */
    private static final int MOST_ROUNDS = 4;

    private final FatalErrors fatal;
    private final ZooKeeperClient zooKeeper;
    private final ScheduledExecutorService timers =
            Executors.newScheduledThreadPool(MOST_ROUNDS, new ExecutorThreadFactory("fluss-membership"));
    private volatile long leaseEndNanos = System.nanoTime();
    private volatile long tickNanos;

    private Membership(Configuration options, FatalErrors fatal) {
        this.fatal = fatal;
        zooKeeper = ZooKeeperUtils.startZookeeperClient(options, fatal::report);
    }

    /** Waits for ZooKeeper. */
    static Membership join(Configuration options, FatalErrors fatal) throws Exception {
        Membership member = new Membership(options, fatal);
        CuratorFramework client = member.zooKeeper.getCuratorClient();
        await(
                "ZooKeeper at " + options.get(ConfigOptions.ZOOKEEPER_ADDRESS),
                () -> client.blockUntilConnected(1, TimeUnit.SECONDS));
        fatal.arm();
        client.getConnectionStateListenable().addListener((ignored, state) -> {
            if (state == ConnectionState.LOST) {
                member.end("Its session in ZooKeeper has ended");
            }
        });
        Duration timeout =
                Duration.ofMillis(client.getZookeeperClient().getZooKeeper().getSessionTimeout());
        member.tickNanos = System.nanoTime();
        member.repeat(TICK, () -> member.requireNoPause(timeout));
        member.repeat(timeout.dividedBy(10), () -> member.renewLease(timeout));
        return member;
    }

    /** Waits for as long as it takes, and now and then says for what. */
    static void await(String what, Callable<Boolean> condition) throws Exception {
        for (int round = 1; !condition.call(); round++) {
            if (round % 40 == 4) {
                LOG.info("Waiting for {}", what);
            }
            Thread.sleep(TICK.toMillis());
        }
    }

    /** After a freeze this comes long before the client hears from ZooKeeper. */
    private void requireNoPause(Duration timeout) {
        long now = System.nanoTime();
        if (now - tickNanos > timeout.plus(TICK).toNanos()) {
            end("It stood still for longer than its session in ZooKeeper lasts");
        }
        tickNanos = now;
    }

    /** For half the session, since the ZooKeeper server that answers may itself have lost touch with the others. */
    private void renewLease(Duration timeout) throws Exception {
        long asked = System.nanoTime();
        version(ZkData.ServerIdsZNode.path());
        leaseEndNanos = asked + timeout.toNanos() / 2;
    }

    /** Whether the session is sure to be alive, so that no other process can have taken this one's place. */
    boolean holdsLease() {
        return System.nanoTime() - leaseEndNanos < 0;
    }

    ZooKeeperClient zooKeeper() {
        return zooKeeper;
    }

    /** What tells this node from an earlier or later one at its path; 0 if there is none. */
    long version(String path) throws Exception {
        Stat stat = zooKeeper.getCuratorClient().checkExists().forPath(path);
        return stat == null ? 0 : stat.getCzxid();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A round catches its own failures.
    void repeat(Duration period, ThrowingRunnable<Exception> round) {
        timers.scheduleWithFixedDelay(
                () -> {
                    try {
                        round.run();
                    } catch (Exception failure) {
                        if (!timers.isShutdown()) {
                            LOG.warn("A round of upkeep failed: {}", StreamhouseException.describe(failure));
                        }
                    }
                },
                0,
                period.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    /** Ends the process. */
    void end(String why) {
        leaseEndNanos = System.nanoTime();
        fatal.report(new StreamhouseException(ErrorCode.UNAVAILABLE, why, "Start it again. Nothing is lost."));
    }

    /** Others see at once that this process is gone. */
    @Override
    public void close() {
        fatal.disarm();
        timers.shutdownNow();
        try {
            timers.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        leaseEndNanos = System.nanoTime();
        zooKeeper.close();
    }
}
