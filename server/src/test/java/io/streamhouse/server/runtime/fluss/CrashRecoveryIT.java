package io.streamhouse.server.runtime.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.server.runtime.Conditions;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.FatalErrors;
import io.streamhouse.server.runtime.Logging;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import io.streamhouse.storage.row.Version;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.ZooKeeperUtils;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashRecoveryIT {
    private static final Generation PAIRS = new Generation(
            1,
            new TableSchema(
                    List.of(new Column(1, "id", Primitive.BIGINT), new Column(2, "value", Primitive.VARCHAR)),
                    List.of(0)));
    private static final String MEBIBYTE = "m".repeat(1 << 20);
    private static final String UNLIMITED = "unlimited";

    @TempDir
    Path directory;

    private final int port = Ports.freeRange(6);

    private HotStore connect() {
        HotStore store = FlussHotStore.connect(FlussAddress.of("127.0.0.1:" + (port + 1)));
        store.create(PAIRS);
        return store;
    }

    private static Version pair(long id, String value) {
        return new Version(new Object[] {id, value}, id, 0, 0, false);
    }

    private static long insert(HotTable table, long from, long to, String value) {
        HotWriter writer = table.writer();
        for (long id = from; id < to; id++) {
            writer.upsert(pair(id, value));
        }
        return writer.flush();
    }

    private Path last(String folder, String glob) throws IOException {
        List<Path> files = Directories.list(directory.resolve("fluss").resolve(folder), glob);
        return files.get(files.size() - 1);
    }

    @Test
    void aWriterRidesOutAKillAndWritesEachChangeOnce() throws Exception {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        AtomicBoolean writing = new AtomicBoolean(true);
        AtomicLong acknowledged = new AtomicLong();
        RuntimeProcess server = RuntimeProcess.start(directory, port, UNLIMITED);
        try (HotStore store = connect()) {
            HotTable table = store.table(PAIRS);
            Future<Long> written = thread.submit(() -> {
                HotWriter writer = table.writer();
                long count = 0;
                while (writing.get()) {
                    writer.upsert(new Version(new Object[] {count % 1000, "v"}, count, 0, 0, false));
                    if (++count % 300 == 0) {
                        acknowledged.set(writer.flush());
                    }
                }
                writer.flush();
                return count;
            });
            for (int kill = 0; kill < 2; kill++) {
                long goal = acknowledged.get() + 50_000;
                Conditions.await("more is written", () -> written.isDone() || acknowledged.get() > goal);
                server.close();
                long beforeKill = acknowledged.get();
                server = RuntimeProcess.start(directory, port, UNLIMITED);
                assertThat(table.endOffset()).isGreaterThanOrEqualTo(beforeKill);
            }
            writing.set(false);
            long count = written.get();

            AtomicLong next = new AtomicLong();
            table.read(new OffsetRange(0, table.endOffset()), record -> {
                boolean before = record.kind() == LogRecord.Kind.UPDATE_BEFORE;
                assertThat(record.version().position()).isEqualTo(before ? next.get() - 1000 : next.getAndIncrement());
            });
            assertThat(next).hasValue(count);
        } finally {
            thread.shutdownNow();
            server.close();
        }
    }

    @Test
    void aTrimmedTableWithTornFilesReopensOnOtherPortsWithEveryAcknowledgedWrite() throws Exception {
        try (RuntimeProcess server = RuntimeProcess.start(directory, port, UNLIMITED);
                HotStore store = connect()) {
            HotTable table = store.table(PAIRS);
            store.trim(PAIRS.id(), insert(table, 0, 20, MEBIBYTE));
            Conditions.await("the log is trimmed", () -> table.startOffset() > 0);
            insert(table, 20, 30, "last");
            server.close();
        }
        String log =
                "tablets/streamhouse/" + last("tablets/streamhouse", "g1-*").getFileName() + "/log-0";
        Path segment = last(log, "*.log");
        long whole = Files.size(segment);
        // A batch whose length reached the disk, but not all of its content.
        byte[] torn = Arrays.copyOf(Files.readAllBytes(segment), 1_200_000);
        Arrays.fill(torn, 4096, torn.length, (byte) 0);
        Files.write(segment, torn, StandardOpenOption.APPEND);
        Files.write(last(log, "*.index"), new byte[] {0, 0, 0, 1, 0, 0, 0, 77});
        Files.writeString(directory.resolve("fluss/tablets/high-watermark-checkpoint"), "0\n1\n0 ");
        Files.writeString(directory.resolve("fluss/tablets/recovery-point-offset-checkpoint"), "0\n");
        Files.write(directory.resolve("fluss/zookeeper/version-2/log.ffffff"), new byte[7]);

        for (int restart = 0; restart < 2; restart++) {
            try (EmbeddedFluss fluss = EmbeddedFluss.start(directory.resolve("fluss"), port + 3);
                    HotStore store = FlussHotStore.connect(fluss.address())) {
                HotTable table = store.table(PAIRS);
                assertThat(table.endOffset()).isEqualTo(30 + 2 * restart);
                assertThat(Files.size(segment) == whole).isEqualTo(restart == 0);
                assertThat(table.lookup(new Object[] {0L, null}).position()).isZero();

                long end = insert(table, 29, 30, "again");
                List<Object> values = new ArrayList<>();
                table.read(
                        new OffsetRange(end - 2, end),
                        record -> values.add(record.version().values()[1]));
                assertThat(values).containsExactly(restart == 0 ? "last" : "again", "again");
            }
        }
    }

    @Test
    void aCommittedSnapshotWhoseFilesAreGoneGivesWayToTheOneBefore() throws Exception {
        Path newest;
        try (EmbeddedFluss fluss = EmbeddedFluss.start(directory.resolve("fluss"), port, Duration.ofMillis(200));
                HotStore store = connect();
                ZooKeeperClient zooKeeper = zooKeeper()) {
            // Not always the first id: a table that is slow to get its leader is made again.
            long tableId = zooKeeper.getTable(TablePath.of("streamhouse", "g1")).orElseThrow().tableId;
            TableBucket bucket = new TableBucket(tableId, 0);
            for (long id = 0; id < 2; id++) {
                long end = insert(store.table(PAIRS), id, id + 1, "v");
                Conditions.await(
                        "a snapshot has the row",
                        () -> zooKeeper
                                .getTableBucketLatestSnapshot(bucket)
                                .filter(snapshot -> snapshot.getLogOffset() == end)
                                .isPresent());
            }
            newest = last("snapshots/kv/streamhouse/g1-" + tableId + "/0", "snap-*");
        }
        for (Path file : Directories.list(newest, "[!_]*")) {
            Files.delete(file);
        }

        try (EmbeddedFluss fluss = EmbeddedFluss.start(directory.resolve("fluss"), port);
                HotStore store = connect()) {
            assertThat(insert(store.table(PAIRS), 0, 2, "replaced")).isEqualTo(6);
        }
    }

    private ZooKeeperClient zooKeeper() {
        return ZooKeeperUtils.startZookeeperClient(
                FlussOptions.of(directory, directory.toString(), "127.0.0.1:" + port, Duration.ZERO),
                Throwable::printStackTrace);
    }

    @Test
    void aDiskThatTakesNoMoreEndsTheProcessAndLosesNothing() throws Exception {
        try (RuntimeProcess server = RuntimeProcess.start(directory, port, Integer.toString(30 << 11));
                HotStore store = connect()) {
            insert(store.table(PAIRS), 0, 3, "kept");
            store.table(PAIRS).writer().upsert(pair(3, MEBIBYTE.repeat(32)));

            assertThat(server.awaitExit()).isEqualTo(FatalErrors.EXIT_STATUS);
            assertThat(server.console())
                    .startsWith("ready\nStreamhouse stopped because Fluss failed: ")
                    .hasLineCount(3);
        }
        assertThat(directory.resolve("logs").resolve(Logging.FILE_NAME))
                .content()
                .contains("Fluss failed; halting", "through java.util.logging", "printed by a library");

        try (EmbeddedFluss fluss = EmbeddedFluss.start(directory.resolve("fluss"), port);
                HotStore store = FlussHotStore.connect(fluss.address())) {
            assertThat(insert(store.table(PAIRS), 3, 4, "next")).isEqualTo(4);
        }
    }

    @Test
    void aTableThatACrashLeftHalfMadeCanBeCreated() throws Exception {
        Path leftOver = directory.resolve("snapshots/kv/streamhouse/g9-9");
        try (EmbeddedFluss fluss = EmbeddedFluss.start(directory, port);
                HotStore store = FlussHotStore.connect(fluss.address());
                ZooKeeperClient zooKeeper = zooKeeper()) {
            zooKeeper.registerFirstSchema(
                    TablePath.of("streamhouse", "g1"),
                    Schema.newBuilder().column("a", DataTypes.INT()).build());
            Files.createDirectories(leftOver);
            assertThatThrownBy(() -> store.create(PAIRS)).hasMessageContaining("Fail to register schema");
        }

        try (EmbeddedFluss fluss = EmbeddedFluss.start(directory, port);
                HotStore store = FlussHotStore.connect(fluss.address())) {
            store.create(PAIRS);
            assertThat(insert(store.table(PAIRS), 0, 1, "v")).isEqualTo(1);
            assertThat(leftOver).doesNotExist();
        }
    }

    @Test
    void anInterruptEndsAFlushThatWaitsForAServerThatIsDown() throws Exception {
        EmbeddedFluss fluss = EmbeddedFluss.start(directory, port);
        try (HotStore store = connect()) {
            HotWriter writer = store.table(PAIRS).writer();
            fluss.close();
            writer.upsert(pair(1, "v"));
            CompletableFuture<Long> flushed = new CompletableFuture<>();
            Thread flusher = new Thread(() -> flushed.completeAsync(writer::flush, Runnable::run));
            flusher.start();
            Conditions.await("the flush waits", () -> flusher.getState() == Thread.State.TIMED_WAITING);
            flusher.interrupt();

            assertThatThrownBy(flushed::join).hasRootCauseInstanceOf(InterruptedException.class);
        } finally {
            fluss.close();
        }
    }

    @Test
    void aPortInUseIsNamedAndNothingStaysRunning() throws Exception {
        try (ServerSocket taken = new ServerSocket(port + 1, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> EmbeddedFluss.start(directory, taken.getLocalPort() - 1))
                    .hasMessage("Fluss cannot listen on ports %d to %d: the address is in use", port, port + 2);
        }
        assertThat(Ports.areFree(port, 3)).isTrue();
    }
}
