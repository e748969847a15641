package io.streamhouse.server.fluss;

import io.streamhouse.server.config.ClusterConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.fluss.cluster.rebalance.RebalancePlanForBucket;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TableBucketReplica;
import org.apache.fluss.server.coordinator.CoordinatorContext;
import org.apache.fluss.server.coordinator.CoordinatorEventProcessor;
import org.apache.fluss.server.coordinator.event.AccessContextEvent;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.data.BucketAssignment;
import org.apache.fluss.server.zk.data.TableAssignment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Gives tables the replicas that they lack: those made while a server was away, and those of a server that stays away. */
final class Mender {
    static final Duration PERIOD = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(Mender.class);

    private final CoordinatorEventProcessor events;
    private final ZooKeeperClient zooKeeper;
    private final ClusterConfig.Fluss settings;
    private final Map<Integer, Long> awaySinceNanos = new HashMap<>();
    private long weakened;

    Mender(CoordinatorEventProcessor events, ZooKeeperClient zooKeeper, ClusterConfig.Fluss settings) {
        this.events = events;
        this.zooKeeper = zooKeeper;
        this.settings = settings;
    }

    /** In the coordinator's own thread, which alone may touch its state. */
    void round() throws Exception {
        AccessContextEvent<Boolean> event = new AccessContextEvent<>(context -> {
            mend(context);
            return true;
        });
        events.getCoordinatorEventManager().put(event);
        event.getResultFuture().get(1, TimeUnit.MINUTES);
    }

    private void mend(CoordinatorContext context) {
        Set<Integer> live = context.liveTabletServerSet();
        Set<Integer> away = new HashSet<>();
        Map<TableBucket, Placement.Held> tables = new HashMap<>();
        context.bucketLeaderAndIsr().forEach((bucket, state) -> {
            if (!context.isToBeDeleted(bucket) && live.contains(state.leader())) {
                tables.put(bucket, new Placement.Held(context.getAssignment(bucket), state.isr()));
                away.addAll(context.getAssignment(bucket));
            }
        });
        report(context);
        away.removeAll(live);
        awaySinceNanos.keySet().retainAll(away);
        long now = System.nanoTime();
        away.removeIf(server -> Duration.ofNanos(now - awaySinceNanos.computeIfAbsent(server, key -> now))
                        .compareTo(settings.replaceAfter())
                < 0);
        Placement.mend(tables, live, away, settings.replicas())
                .forEach((bucket, servers) -> move(context, bucket, servers));
    }

    private void report(CoordinatorContext context) {
        long count = context.bucketLeaderAndIsr().entrySet().stream()
                .filter(table -> !context.isToBeDeleted(table.getKey())
                        && table.getValue().isr().size() < settings.replicas())
                .count();
        if (count != weakened) {
            LOG.atLevel(count == 0 ? Level.INFO : Level.WARN)
                    .log("{} hot tables have fewer than {} replicas in sync", count, settings.replicas());
            weakened = count;
        }
    }

    /** Each step leaves a state that the next round can go on from, which Fluss's own rebalancing does not if a server fails meanwhile. */
    private void move(CoordinatorContext context, TableBucket bucket, List<Integer> servers) {
        List<Integer> before = context.getAssignment(bucket);
        LOG.info(
                "Moving {} from tablet servers {} to {}",
                context.getTablePathById(bucket.getTableId()),
                before,
                servers);
        List<Integer> kept = before.stream().filter(servers::contains).toList();
        try {
            zooKeeper.updateTableAssignment(
                    bucket.getTableId(), new TableAssignment(Map.of(bucket.getBucket(), new BucketAssignment(kept))));
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
        context.updateBucketReplicaAssignment(bucket, kept);
        before.stream()
                .filter(server -> !kept.contains(server))
                .forEach(server -> context.removeReplicaState(new TableBucketReplica(bucket, server)));
        int leader = context.getBucketLeaderAndIsr(bucket).orElseThrow().leader();
        events.tryToExecuteRebalanceTask(new RebalancePlanForBucket(bucket, leader, leader, kept, servers));
    }
}
