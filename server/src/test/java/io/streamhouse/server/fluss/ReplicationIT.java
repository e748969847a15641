package io.streamhouse.server.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.SeaweedFs;
import io.streamhouse.server.runtime.Conditions;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.fluss.FlussOptions;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.S3FileStore;
import io.streamhouse.storage.file.S3Settings;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import io.streamhouse.storage.row.Version;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.ZooKeeperUtils;
import org.apache.fluss.server.zk.data.LeaderAndIsr;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** ZooKeeper, a coordinator and three tablet servers as processes, with SASL and S3. It takes minutes. */
@EnabledIfSystemProperty(named = "streamhouse.replication", matches = "true")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReplicationIT {

    private static final String PASSWORD = "a \"pass\\word\"; // é";
    private static final TableSchema PAIRS = new TableSchema(
            List.of(new Column(1, "id", Primitive.BIGINT), new Column(2, "value", Primitive.VARCHAR)), List.of(0));
    private static final int KEYS = 100;

    private final SeaweedFs s3 = SeaweedFs.start();
    private final List<RoleRun> zooKeepers = new ArrayList<>();
    private final List<RoleRun> tablets = new ArrayList<>();
    private final List<RoleRun> all = new ArrayList<>();
    private final List<String> servers = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong generations = new AtomicLong();
    private RoleRun coordinator;
    private RoleRun spare;
    private HotStore store;
    private ZooKeeperClient zooKeeper;

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        int members = Integer.getInteger("streamhouse.replication.zookeepers", 1);
        int first = Ports.freeRange(20 * (members + 5));
        String ensemble = IntStream.range(0, members)
                .mapToObj(index -> "localhost:" + (first + 20 * (5 + index) + 10))
                .collect(Collectors.joining(","));
        Function<Integer, Map<String, String>> settings = id -> Map.of(
                "STREAMHOUSE_NODE_ID",
                id.toString(),
                "STREAMHOUSE_NODE_ADDRESS",
                "localhost",
                "STREAMHOUSE_ZOOKEEPER_SERVERS",
                ensemble,
                "STREAMHOUSE_FLUSS_PASSWORD",
                PASSWORD,
                "STREAMHOUSE_FLUSS_REPLACE_AFTER",
                "5s",
                "STREAMHOUSE_FLUSS_REMOTE_STORAGE",
                "s3://" + SeaweedFs.BUCKET + "/fluss",
                "STREAMHOUSE_S3_ENDPOINT",
                s3.endpoint(),
                "STREAMHOUSE_S3_ACCESS_KEY",
                s3.accessKey(),
                "STREAMHOUSE_S3_SECRET_KEY",
                s3.secretKey());
        for (int id = 0; id < 3; id++) {
            tablets.add(new RoleRun("tablet", directory.resolve("tablet-" + id), first + 20 * id, settings.apply(id)));
            servers.add("localhost:" + (first + 20 * id + 12));
        }
        spare = new RoleRun("tablet", directory.resolve("tablet-3"), first + 60, settings.apply(3));
        coordinator = new RoleRun("coordinator", directory.resolve("coordinator"), first + 80, settings.apply(0));
        servers.add("localhost:" + (coordinator.port + 11));
        for (int id = 0; id < members; id++) {
            zooKeepers.add(new RoleRun(
                    "zookeeper", directory.resolve("zookeeper-" + id), first + 20 * (5 + id), settings.apply(0)));
        }
        Stream.of(tablets, List.of(coordinator), zooKeepers).forEach(all::addAll);
        restart(all.toArray(RoleRun[]::new));
        store = connect(PASSWORD);
        zooKeeper = ZooKeeperUtils.startZookeeperClient(
                FlussOptions.of(directory, "/", ensemble, Duration.ZERO), failure -> {});
    }

    @AfterAll
    void stop() throws Exception {
        threads.shutdownNow();
        all.add(spare);
        for (RoleRun role : all) {
            role.kill();
        }
        s3.close();
        store.close();
        zooKeeper.close();
    }

    private HotStore connect(@Nullable String password) {
        return FlussHotStore.connect(new FlussAddress(servers, "streamhouse", password, 3));
    }

    private static void restart(RoleRun... roles) throws Exception {
        for (RoleRun role : roles) {
            role.start();
        }
        for (RoleRun role : roles) {
            Conditions.await(role.directory.getFileName() + " is ready", role::isReady);
        }
    }

    /** A table that is written all the while. Each write replaces the one {@link #KEYS} before it. */
    private final class Load {
        final Generation generation = create();
        final HotTable table = store.table(generation);
        private final AtomicBoolean writing = new AtomicBoolean(true);
        private final AtomicLong acknowledged = new AtomicLong();
        private final Future<Long> written = threads.submit(() -> {
            HotWriter writer = table.writer();
            long count = 0;
            while (writing.get()) {
                for (int row = 0; row < 30; row++) {
                    writer.upsert(new Version(new Object[] {count % KEYS, "v"}, count++, 0, 0, false));
                }
                acknowledged.set(writer.flush());
            }
            return count;
        });

        void awaitWrites(String after) throws Exception {
            long start = System.nanoTime();
            long before = acknowledged.get();
            assertThat(table.endOffset()).isGreaterThanOrEqualTo(before);
            Conditions.await("more is written", () -> written.isDone() || acknowledged.get() > before + 3_000);
            if (written.isDone()) {
                written.get();
            }

            System.out.println("50 writes took " + (System.nanoTime() - start) / 1_000_000 + " ms after " + after);
        }

        void check() throws Exception {
            writing.set(false);
            long count = written.get();
            AtomicLong next = new AtomicLong();
            table.read(new OffsetRange(0, table.endOffset()), record -> {
                boolean before = record.kind() == LogRecord.Kind.UPDATE_BEFORE;
                assertThat(record.version().position()).isEqualTo(before ? next.get() - KEYS : next.getAndIncrement());
            });
            assertThat(next).hasValue(count);
            assertThat(table.endOffset()).isEqualTo(2 * count - KEYS);
            awaitEqualLogs(generation, tablets);
        }
    }

    private Generation create() {
        Generation generation = new Generation(generations.incrementAndGet(), PAIRS);
        store.create(generation);
        return generation;
    }

    private TableBucket bucket(Generation generation) throws Exception {
        return new TableBucket(
                zooKeeper
                        .getTable(TablePath.of("streamhouse", "g" + generation.id()))
                        .orElseThrow()
                        .tableId,
                0);
    }

    private RoleRun leader(Generation generation) throws Exception {
        return tablets.get(
                zooKeeper.getLeaderAndIsr(bucket(generation)).orElseThrow().leader());
    }

    private List<Path> segments(RoleRun tablet, Generation generation) throws Exception {
        return Directories.list(
                tablet.directory.resolve("tablets/streamhouse/g" + generation.id() + "-"
                        + bucket(generation).getTableId() + "/log-0"),
                "*.log");
    }

    private ByteBuffer log(RoleRun tablet, Generation generation) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Path segment : segments(tablet, generation)) {
            Files.copy(segment, bytes);
        }
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    private void awaitEqualLogs(Generation generation, List<RoleRun> holders) throws Exception {
        for (RoleRun tablet : holders) {
            Conditions.await(
                    "the replicas' logs are equal",
                    () -> log(tablet, generation).equals(log(holders.get(0), generation)));
        }
    }

    private long put(Generation generation, long id, String value) {
        HotWriter writer = store.table(generation).writer();
        writer.upsert(new Version(new Object[] {id, value}, 0, 0, 0, false));
        return writer.flush();
    }

    @Test
    void aLeaderIsKilledOrFrozen() throws Exception {
        assertThatThrownBy(() -> connect("wrong")).hasMessage("Fluss refused the user or the password");
        assertThatThrownBy(() -> connect(null)).hasMessage("Fluss refused the user or the password");
        Load load = new Load();
        load.awaitWrites("the start");
        load.awaitWrites("no fault");
        RoleRun leader = leader(load.generation);
        leader.kill();
        load.awaitWrites("a leader was killed");
        Generation madeMeanwhile = create();
        put(madeMeanwhile, 1, "on two");
        restart(leader);
        awaitEqualLogs(madeMeanwhile, tablets);

        leader = leader(load.generation);
        leader.signal("STOP");
        load.awaitWrites("a leader froze");
        leader.signal("CONT");
        assertThat(leader.awaitExit()).isEqualTo(70);
        restart(leader);

        leader = leader(load.generation);
        leader.signal("TERM");
        load.awaitWrites("a leader was stopped");
        assertThat(leader.awaitExit()).isZero();
        restart(leader);
        load.check();
    }

    @Test
    void aBatchThatOnlyTheOldLeaderHadIsCutFromItsLog() throws Exception {
        Generation generation = create();
        put(generation, 0, "on all");
        RoleRun leader = leader(generation);
        List<RoleRun> followers =
                tablets.stream().filter(tablet -> !tablet.equals(leader)).toList();
        for (RoleRun follower : followers) {
            follower.signal("STOP");
        }
        // The first may still go out as the answer to a fetch.
        List<Future<Long>> abandoned = new ArrayList<>();
        for (int attempt = 0; attempt < 2; attempt++) {
            int before = log(leader, generation).remaining();
            abandoned.add(threads.submit(() -> put(generation, 1, "never acknowledged")));
            Conditions.await(
                    "the leader has the batch", () -> log(leader, generation).remaining() > before);
        }
        abandoned.forEach(write -> write.cancel(true));
        leader.kill();
        for (RoleRun follower : followers) {
            follower.signal("CONT");
        }
        for (long id = 2; id < 9; id++) {
            put(generation, id, "acknowledged");
        }
        restart(leader);
        awaitEqualLogs(generation, tablets);
    }

    @Test
    void aDiskIsLostAndAServerReplacedOnceTheLogIsTrimmed() throws Exception {
        Generation generation = create();
        HotTable table = store.table(generation);
        for (long id = 0; id < 20; id++) {
            put(generation, id, "m".repeat(1 << 20));
        }
        store.trim(generation.id(), table.endOffset());
        for (RoleRun tablet : tablets) {
            Conditions.await(
                    "each log is trimmed", () -> segments(tablet, generation).size() == 1);
        }
        RoleRun leader = leader(generation);
        leader.kill();
        Directories.delete(leader.directory);
        s3.stop();
        restart(spare);
        Conditions.await("another is elected", () -> !leader(generation).equals(leader));
        s3.restart();
        assertThat(put(generation, 0, "replaces a row of the snapshot")).isEqualTo(22);
        awaitEqualLogs(generation, List.of(leader(generation), spare));
        spare.kill();
        restart(leader);
        awaitEqualLogs(generation, tablets);

        // Without its snapshots the table must not open as an empty one.
        try (FileStore files =
                new S3FileStore(new S3Settings(s3.endpoint(), null, true, s3.accessKey(), s3.secretKey()))) {
            files.deleteFolder("s3://" + SeaweedFs.BUCKET + "/fluss/kv/streamhouse/g" + generation.id() + "-"
                    + bucket(generation).getTableId());
        }
        RoleRun last = leader(generation);
        last.signal("TERM");
        assertThat(last.awaitExit()).isZero();
        Conditions.await(
                "no replica takes it",
                () -> zooKeeper
                                .getLeaderAndIsr(bucket(generation))
                                .orElseThrow()
                                .leader()
                        == LeaderAndIsr.NO_LEADER);
        store.drop(generation.id());
        restart(last);
    }

    @Test
    void theCoordinatorAndZooKeeperFailAndThenEverything() throws Exception {
        Load load = new Load();
        coordinator.signal("STOP");
        load.awaitWrites("the coordinator froze");
        connect(PASSWORD).close();
        Conditions.await(
                "its session ends", () -> zooKeeper.getCoordinatorAddress().isEmpty());
        coordinator.signal("CONT");
        assertThat(coordinator.awaitExit()).isEqualTo(70);
        restart(coordinator);
        for (RoleRun member : zooKeepers.size() > 1 ? zooKeepers : List.<RoleRun>of()) {
            member.signal("STOP");
            put(create(), 1, "while a member is frozen");
            load.awaitWrites("a ZooKeeper server froze");
            member.kill();
            restart(member);
        }
        for (RoleRun role : all) {

            Conditions.await("all are still there", role::isReady);
        }
        for (RoleRun role : all) {
            role.kill();
        }
        restart(all.toArray(RoleRun[]::new));
        load.awaitWrites("all were killed");
        load.check();
    }
}
