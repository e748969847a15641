package io.streamhouse.server.runtime.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.server.runtime.Conditions;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotStoreContract;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import io.streamhouse.storage.row.Version;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract on real Fluss, and what only a real store can show. */
class FlussHotStoreIT extends HotStoreContract {
    private static final String MEBIBYTE = "m".repeat(1 << 20);

    private static Path directory;
    private static EmbeddedFluss fluss;
    private static HotStore store;

    @BeforeAll
    static void start(@TempDir Path temporary) {
        directory = temporary.resolve("a dir, 100% #1");
        fluss = EmbeddedFluss.start(directory, Ports.freeRange(3), Duration.ofMillis(500));
        store = FlussHotStore.connect(fluss.address());
    }

    @AfterAll
    static void stop() {
        store.close();
        fluss.close();
    }

    @Override
    protected HotStore store() {
        return store;
    }

    @Test
    void aRowJustUnderTheLimitCanBeWrittenAndReplaced() {
        HotTable table = newTable(PAIRS);
        HotWriter writer = table.writer();
        String large = MEBIBYTE.repeat(47);
        writer.upsert(version(1L, large));
        writer.upsert(version(1L, large + "!"));

        List<Integer> lengths = new ArrayList<>();
        table.read(
                new OffsetRange(0, writer.flush()),
                record -> lengths.add(text(record.version()).length()));
        assertThat(lengths).containsExactly(large.length(), large.length(), large.length() + 1);
        assertThat(text(table.lookup(new Object[] {1L, null})).equals(large + "!"))
                .isTrue();
    }

    @Test
    void aRowOverTheLimitFailsTheWriterForGood() {
        HotWriter writer = newTable(PAIRS).writer();

        assertThatThrownBy(() -> writer.upsert(version(1L, MEBIBYTE.repeat(48))))
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.REQUEST_TOO_LARGE))
                .hasMessageContaining("48 MiB");
        assertThatThrownBy(writer::flush).hasMessageContaining("48 MiB");
    }

    @Test
    void smallWritesMayReplaceMoreThanTheServersBuffersHold() {
        HotTable table = newTable(PAIRS);
        HotWriter writer = table.writer();
        int rows = 130;
        for (long id = 0; id < rows; id++) {
            writer.upsert(version(id, MEBIBYTE));
        }
        writer.flush();
        for (long id = 0; id < rows; id++) {
            writer.upsert(version(id, "small"));
        }

        assertThat(writer.flush()).isEqualTo(3L * rows);
        List<Object> ids = new ArrayList<>();
        table.read(
                new OffsetRange(rows, 3L * rows),
                record -> ids.add(record.version().values()[0]));
        assertThat(ids).hasSize(2 * rows).isSortedAccordingTo(Comparator.comparing(id -> (Long) id));
    }

    @Test
    void aDroppedTableFailsItsWritersAndReaders() {
        Generation generation = created(PAIRS);
        HotTable table = store.table(generation);
        HotWriter writer = table.writer();
        writer.upsert(version(1L, "a"));
        writer.flush();
        store.drop(generation.id());
        writer.upsert(version(2L, "b"));

        assertThatThrownBy(writer::flush).hasMessage("The hot table is gone");
        assertThatThrownBy(() -> read(table, 0, 1)).hasMessage("The hot table is gone");
    }

    @Test
    void aRangePastTheEndFailsInsteadOfWaiting() {
        HotTable table = newTable(PAIRS);

        assertThatThrownBy(() -> read(table, 0, 1)).hasMessageContaining("ends before offset 1");
        assertThatThrownBy(() -> read(table, 5, 9)).hasMessageContaining("ends before offset 9");
    }

    @Test
    void whatAnAbandonedWriterHasNotSentNeverArrives() {
        HotTable table = newTable(PAIRS);
        table.writer().upsert(version(1L, "abandoned"));
        HotWriter successor = table.writer();
        HotWriter other = newTable(PAIRS).writer();
        other.upsert(version(1L, "other"));
        other.flush();
        successor.upsert(version(2L, "b"));

        assertThat(successor.flush()).isEqualTo(1);
        assertThat(table.lookup(new Object[] {1L, null})).isNull();
    }

    @Test
    void manyTablesAreCreatedAtOnceAndFlushedInTurnBesideABulkLoad() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(8);
        AtomicBoolean cutting = new AtomicBoolean(true);
        try {
            List<HotWriter> writers = new ArrayList<>();
            for (Future<HotTable> table :
                    threads.invokeAll(Collections.<Callable<HotTable>>nCopies(40, () -> newTable(PAIRS)))) {
                writers.add(table.get().writer());
            }
            HotWriter bulk = newTable(PAIRS).writer();
            Future<Long> missing = threads.submit(() -> {
                long rows = 0;
                do {
                    bulk.upsert(version(rows++, "bulk"));
                } while (cutting.get());
                return rows - bulk.flush();
            });
            for (long cut = 1; cut <= 10; cut++) {
                for (HotWriter writer : writers) {
                    writer.upsert(version(cut, "v"));
                }
                assertThat(writers.stream().map(HotWriter::flush)).containsOnly(cut);
            }
            cutting.set(false);
            assertThat(missing.get()).isZero();
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void trimmingFreesTheDiskUpToTheOffsetAndNoFurther() throws Exception {
        Generation generation = created(PAIRS);
        HotTable table = store.table(generation);
        HotWriter writer = table.writer();
        for (long id = 0; id < 60; id++) {
            writer.upsert(version(id, MEBIBYTE));
        }
        writer.flush();
        Path log = Directories.list(directory.resolve("tablets/streamhouse"), "g" + generation.id() + "-*")
                .get(0)
                .resolve("log-0");
        assertThat(Directories.list(log, "*.log")).hasSize(4);

        // Fluss deletes the files before it moves the start, and this reader is to meet that moment.
        CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> {
            while (true) {
                read(table, 0, 1);
            }
        });
        store.trim(generation.id(), 40);
        Conditions.await("the start has moved", () -> table.startOffset() >= 30);

        assertThatThrownBy(reader::join).hasCauseInstanceOf(LogLostException.class);
        assertThat(Directories.list(log, "*.log")).hasSize(2);
        assertThat(table.startOffset()).isEqualTo(30);
        assertThatThrownBy(() -> read(table, 29, 60)).isInstanceOf(LogLostException.class);
        assertThat(read(table, 40, 60)).hasSize(20);
        assertThat(table.lookup(new Object[] {0L, null})).isNotNull();
    }

    private static String text(Version version) {
        return (String) version.values()[1];
    }
}
