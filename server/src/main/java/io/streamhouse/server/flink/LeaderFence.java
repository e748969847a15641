package io.streamhouse.server.flink;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.runtime.FatalErrors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.heartbeat.HeartbeatListener;
import org.apache.flink.runtime.heartbeat.HeartbeatManager;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.highavailability.zookeeper.CuratorFrameworkWithUnhandledErrorListener;
import org.apache.flink.util.concurrent.ScheduledExecutor;
import org.slf4j.Logger;

/**
 * Ends a job manager that has been replaced, before it does harm. Flink's own, on waking from a freeze, finds its task managers
 * silent before it learns that its session is over. It then tells them to drop its successor's tasks, and deletes what the successor
 * would recover from. So both steps first ask ZooKeeper whether the session in which it was elected is still there.
 */
final class LeaderFence {
    private static final long PAUSE_MILLIS = 200;

    private final CuratorFrameworkWithUnhandledErrorListener zooKeeper;
    private final FatalErrors fatal;

    /** Zero for a standby. */
    private volatile long session;

    LeaderFence(CuratorFrameworkWithUnhandledErrorListener zooKeeper, FatalErrors fatal) {
        this.zooKeeper = zooKeeper;
        this.fatal = fatal;
        zooKeeper.asCuratorFramework().getConnectionStateListenable().addListener((client, state) -> {
            if (session != 0 && state.name().equals("LOST")) {
                replaced();
            }
        });
    }

    void elected() throws Exception {
        session = presentSession();
    }

    private long presentSession() throws Exception {
        return zooKeeper
                .asCuratorFramework()
                .getZookeeperClient()
                .getZooKeeper()
                .getSessionId();
    }

    /** Returns if this process still leads, or is stopping. While ZooKeeper is away it waits, until the session is given up. */
    void check() {
        while (session != 0 && zooKeeper.asCuratorFramework().getState().name().equals("STARTED")) {
            try {
                zooKeeper.asCuratorFramework().checkExists().forPath("/");
                if (presentSession() != session) {
                    replaced();
                }
                return;
            } catch (Exception unreached) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
        }
    }

    private void replaced() {
        fatal.report(new StreamhouseException(
                ErrorCode.UNAVAILABLE, "Its session with ZooKeeper has ended, so another may lead", "Start it again."));
    }

    HeartbeatServices before(HeartbeatServices heartbeats) {
        return new HeartbeatServices() {
            @Override
            public <I, O> HeartbeatManager<I, O> createHeartbeatManager(
                    ResourceID own, HeartbeatListener<I, O> listener, ScheduledExecutor executor, Logger log) {
                return heartbeats.createHeartbeatManager(own, new Checked<>(LeaderFence.this, listener), executor, log);
            }

            @Override
            public <I, O> HeartbeatManager<I, O> createHeartbeatManagerSender(
                    ResourceID own, HeartbeatListener<I, O> listener, ScheduledExecutor executor, Logger log) {
                return heartbeats.createHeartbeatManagerSender(
                        own, new Checked<>(LeaderFence.this, listener), executor, log);
            }
        };
    }

    private record Checked<I, O>(LeaderFence fence, HeartbeatListener<I, O> listener)
            implements HeartbeatListener<I, O> {
        @Override
        public void notifyHeartbeatTimeout(ResourceID other) {
            fence.check();
            listener.notifyHeartbeatTimeout(other);
        }

        @Override
        public void notifyTargetUnreachable(ResourceID other) {
            fence.check();
            listener.notifyTargetUnreachable(other);
        }

        @Override
        public void reportPayload(ResourceID other, I payload) {
            listener.reportPayload(other, payload);
        }

        @Override
        public O retrievePayload(ResourceID other) {
            return listener.retrievePayload(other);
        }
    }
}
