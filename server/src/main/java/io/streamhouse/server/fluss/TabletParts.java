package io.streamhouse.server.fluss;

import io.streamhouse.server.runtime.FatalErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.fluss.cluster.Endpoint;
import org.apache.fluss.cluster.ServerType;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.exception.NotLeaderOrFollowerException;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metrics.registry.NOPMetricRegistry;
import org.apache.fluss.record.KvRecordBatch;
import org.apache.fluss.rpc.GatewayClientProxy;
import org.apache.fluss.rpc.RpcClient;
import org.apache.fluss.rpc.RpcServer;
import org.apache.fluss.rpc.entity.FetchLogResultForBucket;
import org.apache.fluss.rpc.entity.ListOffsetsResultForBucket;
import org.apache.fluss.rpc.entity.LookupResultForBucket;
import org.apache.fluss.rpc.entity.PutKvResultForBucket;
import org.apache.fluss.rpc.gateway.CoordinatorGateway;
import org.apache.fluss.rpc.metrics.ClientMetricGroup;
import org.apache.fluss.rpc.netty.server.RequestsMetrics;
import org.apache.fluss.rpc.protocol.MergeMode;
import org.apache.fluss.server.DynamicConfigManager;
import org.apache.fluss.server.coordinator.LakeCatalogDynamicLoader;
import org.apache.fluss.server.coordinator.MetadataManager;
import org.apache.fluss.server.entity.FetchReqInfo;
import org.apache.fluss.server.entity.NotifyLeaderAndIsrData;
import org.apache.fluss.server.entity.NotifyLeaderAndIsrResultForBucket;
import org.apache.fluss.server.entity.UserContext;
import org.apache.fluss.server.kv.KvManager;
import org.apache.fluss.server.kv.snapshot.DefaultCompletedKvSnapshotCommitter;
import org.apache.fluss.server.log.FetchParams;
import org.apache.fluss.server.log.ListOffsetsParam;
import org.apache.fluss.server.log.LogManager;
import org.apache.fluss.server.metadata.TabletServerMetadataCache;
import org.apache.fluss.server.metrics.UserMetrics;
import org.apache.fluss.server.metrics.group.TabletServerMetricGroup;
import org.apache.fluss.server.replica.Replica;
import org.apache.fluss.server.replica.ReplicaManager;
import org.apache.fluss.server.replica.delay.DelayedTableBucketKey;
import org.apache.fluss.server.tablet.TabletService;
import org.apache.fluss.server.utils.FatalErrorHandler;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.data.TabletServerRegistration;
import org.apache.fluss.utils.clock.SystemClock;
import org.apache.fluss.utils.concurrent.ExecutorThreadFactory;
import org.apache.fluss.utils.concurrent.FlussScheduler;
import org.apache.fluss.utils.concurrent.Scheduler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fluss's tablet server, put together from its parts so that we can stand between them. */
final class TabletParts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TabletParts.class);

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final Configuration options;
    private final int id;
    private final Membership member;
    private final Scheduler scheduler;
    private final TabletServerMetricGroup metrics;
    private final LogManager logs;
    private final KvManager rows;
    private final TabletServerMetadataCache metadata;
    private final Links links;
    private final ExecutorService io;
    private final Replicas replicas;
    private final RpcServer server;

    /** Opens the logs and listens. */
    TabletParts(Configuration options, Membership member, FatalErrors fatal) throws Exception {
        this.options = options;
        this.member = member;
        id = options.get(ConfigOptions.TABLET_SERVER_ID);
        ZooKeeperClient zooKeeper = member.zooKeeper();
        scheduler = new Timers(options.get(ConfigOptions.BACKGROUND_THREADS));
        scheduler.startup();
        metrics = new TabletServerMetricGroup(NOPMetricRegistry.INSTANCE, "streamhouse", null, "", id);
        MetadataManager tables =
                new MetadataManager(zooKeeper, options, new LakeCatalogDynamicLoader(options, null, false));
        metadata = new TabletServerMetadataCache(tables);
        logs = LogManager.create(options, zooKeeper, scheduler, SystemClock.getInstance(), metrics);
        logs.startup();
        parts.push(logs::shutdown);
        rows = KvManager.create(options, zooKeeper, logs, metrics);
        rows.startup();
        parts.push(rows::shutdown);
        parts.push(scheduler::shutdown);
        links = new Links(
                RpcClient.create(options, new ClientMetricGroup(NOPMetricRegistry.INSTANCE, "tablet"), true),
                this::replica);
        io = Executors.newFixedThreadPool(
                options.get(ConfigOptions.SERVER_IO_POOL_SIZE), new ExecutorThreadFactory("tablet-io"));
        parts.push(io::shutdownNow);
        replicas = new Replicas(options.get(ConfigOptions.INTERNAL_LISTENER_NAME), fatal::reportUnlessOutOfBuffers);
        replicas.startup();
        parts.push(replicas::shutdown);
        parts.push(links);
        TabletService service = new TabletService(
                id,
                new FsPath(options.get(ConfigOptions.REMOTE_DATA_DIR)).getFileSystem(),
                zooKeeper,
                replicas,
                metadata,
                tables,
                null,
                new DynamicConfigManager(zooKeeper, options, false),
                io);
        server = RpcServer.create(
                options,
                Endpoint.loadBindEndpoints(options, ServerType.TABLET_SERVER),
                service,
                metrics,
                RequestsMetrics.createTabletServerRequestMetrics(metrics));
        server.start();
        parts.push(() -> server.closeAsync().get(10, TimeUnit.SECONDS));
    }

    /** From now on the coordinator gives it tables. */
    void register() throws Exception {
        List<Endpoint> endpoints = Endpoint.loadAdvertisedEndpoints(server.getBindEndpoints(), options);
        member.zooKeeper()
                .registerTabletServer(id, new TabletServerRegistration(null, endpoints, System.currentTimeMillis()));
    }

    Optional<Replica> replica(TableBucket bucket) {
        return replicas.getReplica(bucket) instanceof ReplicaManager.OnlineReplica online
                ? Optional.of(online.getReplica())
                : Optional.empty();
    }

    void hangUpOnThoseGone(boolean coordinatorGone) {
        links.hangUpOn(other -> other.serverType() == ServerType.COORDINATOR
                ? coordinatorGone
                : !metadata.isAliveTabletServer(other.id()));
    }

    /** How long it is since an order of the coordinator's was being carried out, or else since the start. */
    Duration sinceLastOrder() {
        return replicas.ordersInHand.get() > 0
                ? Duration.ZERO
                : Duration.ofNanos(System.nanoTime() - replicas.lastOrderNanos);
    }

    @Override
    public void close() {
        for (AutoCloseable part : parts) {
            try {
                part.close();
            } catch (Exception failure) {
                LOG.warn("Fluss did not stop cleanly; the next start will recover", failure);
                return;
            }
        }
    }

    /**
     * Leaves the file of high watermarks as the start wrote it. Fluss would write it anew with only the tables that it has been told of
     * so far, and empty the log of each one that comes later.
     */
    private static final class Timers extends FlussScheduler {
        Timers(int threads) {
            super(threads);
        }

        @Override
        public ScheduledFuture<?> schedule(String name, Runnable task, long delayMillis, long periodMillis) {
            return super.schedule(
                    name, name.equals("highWatermark-checkpoint") ? () -> {} : task, delayMillis, periodMillis);
        }
    }

    private final class Replicas extends ReplicaManager {
        private final AtomicInteger ordersInHand = new AtomicInteger();
        private volatile long lastOrderNanos = System.nanoTime();

        Replicas(String listener, FatalErrorHandler fatal) throws IOException {
            super(
                    options,
                    scheduler,
                    logs,
                    rows,
                    member.zooKeeper(),
                    id,
                    metadata,
                    links,
                    GatewayClientProxy.createGatewayProxy(
                            () -> metadata.getCoordinatorServer(listener), links, CoordinatorGateway.class),
                    DefaultCompletedKvSnapshotCommitter.create(links, metadata, listener),
                    fatal,
                    metrics,
                    new UserMetrics(scheduler, NOPMetricRegistry.INSTANCE, metrics),
                    SystemClock.getInstance(),
                    io);
        }

        @Override
        public void becomeLeaderOrFollower(
                int epoch,
                List<NotifyLeaderAndIsrData> orders,
                Consumer<List<NotifyLeaderAndIsrResultForBucket>> reply) {
            ordersInHand.incrementAndGet();
            try {
                super.becomeLeaderOrFollower(epoch, orders, reply);
            } finally {
                lastOrderNanos = System.nanoTime();
                ordersInHand.decrementAndGet();
            }
        }

        /** Fluss lets the followers' fetches run out before they get a new batch, which adds half a second to each write. */
        @Override
        public void putRecordsToKv(
                int timeoutMillis,
                int acks,
                Map<TableBucket, KvRecordBatch> batches,
                int @Nullable [] columns,
                MergeMode mode,
                short version,
                Consumer<List<PutKvResultForBucket>> reply) {
            requireLease();
            super.putRecordsToKv(timeoutMillis, acks, batches, columns, mode, version, reply);
            batches.keySet()
                    .forEach(bucket -> getDelayedFetchLogManager().checkAndComplete(new DelayedTableBucketKey(bucket)));
        }

        @Override
        public void lookups(
                boolean insert,
                @Nullable Integer timeoutMillis,
                @Nullable Integer acks,
                Map<TableBucket, List<byte[]>> keys,
                short version,
                Consumer<Map<TableBucket, LookupResultForBucket>> reply) {
            requireLease();
            super.lookups(insert, timeoutMillis, acks, keys, version, reply);
        }

        @Override
        public void fetchLogRecords(
                FetchParams fetch,
                Map<TableBucket, FetchReqInfo> buckets,
                @Nullable UserContext user,
                Consumer<Map<TableBucket, FetchLogResultForBucket>> reply) {
            if (!fetch.isFromFollower()) {
                requireLease();
            }
            super.fetchLogRecords(fetch, buckets, user, reply);
        }

        @Override
        public void listOffsets(
                ListOffsetsParam which, Set<TableBucket> buckets, Consumer<List<ListOffsetsResultForBucket>> reply) {
            requireLease();
            super.listOffsets(which, buckets, reply);
        }

        /** Nobody tells a leader that it was replaced while it was frozen or cut off, and it would answer from the past. */
        private void requireLease() {
            if (!member.holdsLease()) {
                throw new NotLeaderOrFollowerException("Tablet server " + id + " has lost touch with ZooKeeper");
            }
        }
    }
}
