package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.control.HotUpkeep;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.Faults;
import io.streamhouse.storage.lake.FaultyFileStore;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.tiering.TieringService;
import io.streamhouse.tiering.TieringSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One table, shop.t, in the real catalog, cut writer, tiering service and lakes, over a hot store in memory. Each part can be crashed.
 * Time moves only when it is told to.
 */
final class Rig extends Clock implements AutoCloseable {
    static final Principal ADMIN = new Principal("admin", "default");
    static final TableReference TABLE = new TableReference("shop", "t");

    static final TieringSettings EAGER = new TieringSettings(3, 2_048, 1, Duration.ZERO, 1, Duration.ofMillis(100));
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(90);

    final Faults faults = new Faults();
    final MemoryHotStore hot = new MemoryHotStore();
    final Path root = Files.createTempDirectory("history");
    Catalog catalog;
    CutWriter cuts;
    TableWriter rows;

    private final long sourceId;
    private volatile long micros = TimeUnit.DAYS.toMicros(22_000);
    private Lakes reader;
    private Writer writer;
    private TieringService tiering;
    private Thread tieringThread;

    Rig(SourceKind kind, Map<String, String> options) throws IOException {
        open();
        SourceSpec spec = new SourceSpec("shop", kind, "", List.of(), "", Map.of());
        sourceId = catalog.sources()
                .create(ADMIN, spec, "", options, Set.of("shop"))
                .id();
        restartWriter();
    }

    private void open() {
        catalog = new Catalog(root.resolve("catalog.db"), this);
        reader = lakes(new LocalFileStore(), "reader");
        startTiering();
    }

    private Lakes lakes(FileStore files, String scratch) {
        return new Lakes(files, root + "/warehouse", catalog.tiering(), root.resolve(scratch));
    }

    private void startTiering() {
        tiering =
                new TieringService(catalog.tiering(), hot, lakes(new FaultyFileStore(faults), "tiering"), EAGER, 0, 1);
        tieringThread = new Thread(tiering::run);
        tieringThread.start();
    }

    private void stopTiering() throws InterruptedException {
        tiering.close();
        tieringThread.join();
    }

    /** Ends everything but the hot store wherever it is. What no cut has is lost. */
    void crash() throws InterruptedException, SQLException {
        stopTiering();
        catalog.close();
        faults.heal();
        open();
        restartWriter();
    }

    void restartWriter() {
        Assignment assignment = catalog.ingest().acquire(sourceId);
        Writer own = assignment.writer();
        writer = own;
        cuts = new CutWriter(
                hot, own.epoch(), assignment.cut(), step -> catalog.ingest().publish(own, step));
        assignment.tables().stream()
                .map(Assignment.Captured::table)
                .forEach(table -> rows = cuts.recover(table.id(), table.generation()));
    }

    /** Starts a copy, whose rows go to {@link #rows} until {@link #admit}. */
    void startCopy(TableSchema schema) {
        Table table = catalog.ingest().startCopy(writer, new TableName("shop", "t"), schema, List.of());
        cuts.withdraw(table.id());
        rows = TableWriter.create(hot, table.generation(), writer.epoch());
    }

    void admit() {
        cuts.admit(table().id(), rows);
    }

    void truncate() {
        rows = TableWriter.create(hot, catalog.ingest().nextGeneration(writer, table().id()), writer.epoch());
        admit();
    }

    void alter(TableSchema schema) {
        cuts.alter(
                table().id(), new Alteration(catalog.ingest().evolve(writer, table().id(), schema), List.of(), null));
    }

    /** Returns the time of a transaction that is committed a second after the last. */
    long transaction(Consumer<Stamp> writes) {
        pass(Duration.ofSeconds(1));
        Stamp stamp = cuts.begin(micros, micros);
        writes.accept(stamp);
        cuts.reach(micros + 1);
        return stamp.timeMicros();
    }

    void pass(Duration time) {
        micros += TimeUnit.MILLISECONDS.toMicros(time.toMillis());
    }

    long micros() {
        return micros;
    }

    long cutMicros() {
        return catalog.store().image().cut(sourceId).cut().timeMicros();
    }

    void set(String option, String value) {
        catalog.sources().setOptions(table(), Map.of(option, value));
    }

    void flush() {
        faults.heal();
        catalog.syncs().flushCold(table(), patience());
    }

    /** Frees the hot tier of all that the catalog lets go, without the usual grace. */
    void trim() {
        Instant[] now = {Instant.EPOCH};
        HotUpkeep upkeep = new HotUpkeep(catalog.store()::image, hot, Duration.ZERO, new Clock() {
            @Override
            public Instant instant() {
                now[0] = now[0].plusSeconds(60);
                return now[0];
            }

            @Override
            public ZoneId getZone() {
                return ZoneOffset.UTC;
            }

            @Override
            public Clock withZone(ZoneId zone) {
                return this;
            }
        });
        upkeep.round();
        upkeep.round();
    }

    void erase(Object key) {
        faults.heal();
        Runnable patience = patience();
        new Eraser(catalog, storage(), target -> {})
                .erase(ADMIN, table(), List.<Object[]>of(new Object[] {key}), () -> {
                    patience.run();
                    // While the old lake table is still being read, its changelog is too.
                    if (catalog.store().image().holds().generationId() == 0) {
                        trim();
                    }
                });
        restartWriter();
    }

    void await(BooleanSupplier condition) {
        Runnable patience = patience();
        while (!condition.getAsBoolean()) {
            patience.run();
            catalog.store().await(any -> false, 20);
        }
    }

    private static Runnable patience() {
        long start = System.nanoTime();
        return () -> assertThat(System.nanoTime() - start).as("the wait").isLessThan(PATIENCE_NANOS);
    }

    Table table() {
        return catalog.reads().table(Session.of(ADMIN), TABLE);
    }

    TableRows storage() {
        return new TableRows(reader, hot, root.resolve("rows"), 1 << 20);
    }

    Versions read(HistoryRequest request) {
        try (QueryPlan plan = catalog.reads().plan(Session.of(ADMIN), List.of(), List.of(request))) {
            return new Versions(plan.histories().get(0), storage());
        }
    }

    @Override
    public Instant instant() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return this;
    }

    @Override
    public void close() throws IOException, SQLException {
        try {
            stopTiering();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        catalog.close();
        new LocalFileStore().deleteFolder(root.toString());
    }
}
