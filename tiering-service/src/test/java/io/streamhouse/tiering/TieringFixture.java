package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.Faults;
import io.streamhouse.storage.lake.FaultyFileStore;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.storage.lake.ScannedRows;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Tiering services over a hot store and a catalog in memory, and an Iceberg lake on disk. */
abstract class TieringFixture {
    static final Slas RELAXED = new Slas(Duration.ofSeconds(1), Duration.ofHours(1), Duration.ofDays(1));

    /** Keeps nothing for outside engines, and looks for orphans at once. */
    static final TieringSettings EAGER = new TieringSettings(3, 4_096, 1, Duration.ZERO, 1, Duration.ofMillis(100));

    final Faults storageFaults = new Faults();
    final Faults pointerFaults = new Faults();
    final FaultyFileStore files = new FaultyFileStore(storageFaults);
    final MemoryCatalog catalog = new MemoryCatalog(pointerFaults);
    final MemoryHotStore hot = new MemoryHotStore();
    private final Map<TieringService, Thread> running = new LinkedHashMap<>();
    private long sequence;

    @TempDir
    Path root;

    @AfterEach
    void stopServices() throws InterruptedException {
        for (Map.Entry<TieringService, Thread> each : running.entrySet()) {
            each.getKey().close();
            each.getValue().join();
        }
        running.clear();
    }

    Thread start(TieringSettings settings) {
        return start(settings, 0, 1);
    }

    Thread start(TieringSettings settings, int subtask, int parallelism) {
        TieringService service = new TieringService(catalog, hot, lakes(), settings, subtask, parallelism);
        Thread thread = new Thread(service::run);
        running.put(service, thread);
        thread.start();
        return thread;
    }

    Lakes lakes() {
        return new Lakes(files, root + "/warehouse", catalog, root.resolve("scratch"));
    }

    /** A table of the source, with rows of {@link TableModel#SIMPLE}. */
    final class Replica {
        final long id;
        final LakeTarget target;
        SourceTable source;
        Slas slas = RELAXED;

        Replica(long id, int rows) {
            this.id = id;
            this.target = new LakeTarget(id, "table-" + id, LakeLayout.DEFAULT);
            copy(rows);
        }

        /** Starts a generation. */
        void copy(int rows) {
            source = new SourceTable(hot, new Generation(++sequence, TableModel.SIMPLE));
            update(IntStream.range(0, rows));
        }

        Replica update(IntStream ids) {
            TableModel.simpleRows(ids, "at " + sequence + " ").forEach(source::put);
            return this;
        }

        TieringWork.Item publish(Tier flushTo) {
            return publish(flushTo, 0, 0);
        }

        TieringWork.Item publish(Tier flushTo, long warmLagMillis, long coldLagMillis) {
            TablePoint point = source.point();
            TableCut cut = new TableCut(++sequence, sequence, sequence, point.generation(), point.offset());
            TieringWork.Item item = new TieringWork.Item(
                    new TableName("shop", target.folder()),
                    target,
                    slas,
                    source.generation(),
                    cut,
                    point.voids(),
                    warmLagMillis,
                    coldLagMillis,
                    flushTo);
            catalog.publish(item);
            return item;
        }

        void sync(Tier tier) {
            publish(tier);
            await(tier);
        }

        void await(Tier tier) {
            catalog.await("table " + id + " is fresh in " + tier, () -> isFresh(tier));
        }

        boolean isFresh(Tier tier) {
            LakeSnapshot snapshot = snapshot(tier);
            return snapshot != null && snapshot.cut().reaches(source.point());
        }

        LakeSnapshot snapshot(Tier tier) {
            LakeState state = catalog.state(id);
            if (state == null) {
                return null;
            }
            return tier == Tier.COLD ? state.cold() : state.warm();
        }

        /** Pins the tier's snapshot, as a query would. */
        LakeSnapshot pin(Tier tier) {
            synchronized (catalog) {
                LakeSnapshot snapshot = snapshot(tier);
                catalog.pin(id, snapshot.id());
                return snapshot;
            }
        }

        void assertEqualToSource(Tier tier) {
            assertHolds(pin(tier), source.rows());
            catalog.pin(id);
        }

        void assertHolds(LakeSnapshot snapshot, Map<Key, Object[]> rows) {
            assertThat(ScannedRows.read(lakes().scan(target, snapshot), snapshot.schema()).stream()
                            .sorted()
                            .toList())
                    .isEqualTo(rows.values().stream()
                            .map(ScannedRows::spell)
                            .sorted()
                            .toList());
        }

        List<String> storedFiles() {
            List<String> found = new ArrayList<>();
            try {
                files.list(lakes().warehouse().folder(target), file -> found.add(file.location()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return found;
        }
    }

    /** Holds up the writing of some files until it is opened. */
    final class Gate {
        private final CountDownLatch open = new CountDownLatch(1);
        private final AtomicInteger waiting = new AtomicInteger();

        Gate(Predicate<String> holds) {
            files.beforeCreate(location -> {
                if (holds.test(location)) {
                    waiting.incrementAndGet();
                    try {
                        open.await();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                        throw new IllegalStateException(e);
                    }
                }
            });
        }

        void awaitHolding(int threads) {
            catalog.await(threads + " threads are held up", () -> waiting.get() >= threads);
        }

        void open() {
            open.countDown();
        }
    }
}
