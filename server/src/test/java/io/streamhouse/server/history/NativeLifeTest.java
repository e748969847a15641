package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.control.HotUpkeep;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.tiering.TieringService;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements on native tables, their tiering, ERASE and queries of the past, all at once and from SQL down to the lake. */
class NativeLifeTest {
    private static final Session APP = new Session(Rig.ADMIN, "app", null, null);
    private static final int STEPS = Integer.getInteger("streamhouse.life.steps", 20);
    private static final long SEED = Long.getLong("streamhouse.life.seed", 1);

    private final MemoryHotStore hot = new MemoryHotStore();
    private final ScheduledExecutorService background = Executors.newScheduledThreadPool(3);

    private final Lock updating = new ReentrantLock(true);
    private Instant upkeepTime = Instant.EPOCH;
    private HotUpkeep upkeep;
    private Future<?> rounds;
    private Catalog catalog;
    private TieringService tiering;
    private DiskFileCache cache;
    private SqlService sql;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        catalog = new Catalog(root.resolve("catalog.db"), Clock.systemUTC());
        Path warehouse = root.resolve("warehouse");
        Function<String, Lakes> lakes = scratch ->
                new Lakes(new LocalFileStore(), warehouse.toString(), catalog.tiering(), root.resolve(scratch));
        tiering = new TieringService(catalog.tiering(), hot, lakes.apply("tiering"), Rig.EAGER, 0, 1);
        TableRows rows = new TableRows(lakes.apply("reader"), hot, root.resolve("rows"), 1 << 20);
        cache = new DiskFileCache(new LocalFileStore(), warehouse, root.resolve("cache"), 1 << 20);
        NativeTables tables = new NativeTables(
                catalog,
                hot,
                () -> sql,
                location -> {},
                Scratch.in(root.resolve("writes"), 16 << 20),
                Clock.systemUTC());
        CommandRunner erase = new EraseCommands(
                catalog,
                new Eraser(
                        catalog, new TableRows(rows.lake(), tidiedWhenListed(), rows.scratch(), 1 << 20), target -> {}),
                () -> sql,
                (session, command, cancellation) -> Result.empty());
        sql = new SqlService(
                new SqlService.Storage(
                        catalog.reads(), hot, rows.lake(), cache, root.resolve("sql"), List.of(warehouse)),
                new NativeCommands(catalog, tables, erase),
                SqlLimits.DEFAULT);
        upkeep = new HotUpkeep(catalog.store()::image, hot, Duration.ZERO, () -> upkeepTime);
        background.execute(tiering::run);
        rounds = background.scheduleWithFixedDelay(() -> tables.round(Runnable::run), 0, 20, TimeUnit.MILLISECONDS);
        run("CREATE SCHEMA app");
    }

    @AfterEach
    void close() throws IOException, SQLException, InterruptedException {
        rounds.cancel(false);
        tiering.close();
        background.shutdown();
        assertThat(background.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        sql.close();
        cache.close();
        catalog.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void noAcknowledgedWriteIsLostToAnErasure(String lake) throws Exception {
        run("CREATE TABLE t (id INT PRIMARY KEY, n INT) WITH (warm = '100ms', lake = '" + lake + "');"
                + " INSERT INTO t SELECT range, 0 FROM range(5)");
        AtomicBoolean erasing = new AtomicBoolean(true);
        Future<Integer> acknowledged = background.submit(() -> {
            int count = 0;
            while (erasing.get()) {
                updating.lock();
                try {
                    rows("UPDATE t SET n = n + 1 WHERE id < 2");
                    count++;
                } catch (StreamhouseException e) {
                    assertThat(e.hint()).as(e.getMessage()).isEqualTo("Nothing was written. Run it again.");
                } finally {
                    updating.unlock();
                }
            }
            return count;
        });
        try {
            for (int id = 2; id < 5; id++) {
                assertThat(run("ERASE FROM t WHERE id = " + id)).containsExactly("[1]");
            }
        } finally {
            erasing.set(false);
        }
        int count = acknowledged.get();

        assertThat(run("SELECT id, n FROM t ORDER BY id")).containsExactly("[0, " + count + "]", "[1, " + count + "]");
        assertThat(run("SELECT count(*), count(DISTINCT n) FROM \"t$history\""))
                .containsExactly("[" + 2 * (count + 1) + ", " + (count + 1) + "]");
    }

    /** Each past state is what a plain query gave at its time, less the keys erased since. */
    @ParameterizedTest
    @ValueSource(strings = {"id INT PRIMARY KEY", "id INT"})
    void pastStatesOutlastEveryStatement(String key) {
        Random random = new Random(SEED + key.length());
        run("CREATE TABLE t (" + key + ", n INT) WITH (warm = '100ms')");
        Map<String, List<String>> states = new TreeMap<>();
        for (int step = 0; step < STEPS; step++) {
            int id = random.nextInt(6);
            String statement =
                    switch (random.nextInt(14)) {
                        case 0 -> "TRUNCATE t";
                        case 1 -> "ERASE FROM t WHERE id = " + id;
                        case 2 -> "ALTER TABLE t SET (lake = '" + (random.nextBoolean() ? "paimon" : "iceberg") + "')";
                        case 3 -> "ALTER TABLE t ADD c" + step + " INT DEFAULT 1; ALTER TABLE t ALTER n TYPE BIGINT";
                        case 4 -> "ALTER TABLE t RENAME n TO m; ALTER TABLE t RENAME m TO n";
                        case 5 -> "DELETE FROM t WHERE id = " + id;
                        case 6, 7, 8 -> "UPDATE t SET n = " + step + " WHERE id <= " + id;
                        default ->
                            "INSERT INTO t (id, n) SELECT range, " + step + " FROM range(" + id
                                    + ", 6) WHERE range NOT IN (SELECT id FROM t)";
                    };
            run(statement);
            if (statement.startsWith("ERASE")) {
                states.values().forEach(rows -> rows.removeIf(row -> row.startsWith("[" + id + ",")));
            }
            states.put(
                    run("SELECT CAST(now() AS VARCHAR)").get(0).replaceAll("[\\[\\]]", "'"),
                    run("SELECT id, n FROM t ORDER BY ALL"));
            flushSometimes(random);
            String time = List.copyOf(states.keySet()).get(random.nextInt(states.size()));
            assertThat(run("SELECT id, n FROM t ORDER BY ALL AS OF " + time))
                    .as("after %s: %s", step, statement)
                    .isEqualTo(states.get(time));
        }
        states.forEach((time, rows) -> assertThat(run("SELECT id, n FROM t ORDER BY ALL AS OF " + time))
                .isEqualTo(rows));
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void eventTimesOutlastEveryStatement(String lake) {
        Random random = new Random(SEED + lake.length());
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, since DATE) WITH (event_time = 'since', warm = '100ms', lake = '"
                        + lake + "')");
        List<NavigableMap<Integer, Integer>> model = List.of(new TreeMap<>(), new TreeMap<>());
        for (int step = 0; step < STEPS; step++) {
            int id = random.nextInt(model.size());
            switch (random.nextInt(12)) {
                case 0 -> {
                    run("ERASE FROM t WHERE id = " + id);
                    model.get(id).clear();
                }
                case 1 -> run("ALTER TABLE t SET (lake = '" + (random.nextBoolean() ? "paimon" : "iceberg") + "')");
                case 2 -> run("ALTER TABLE t ADD c" + step + " INT; ALTER TABLE t ALTER n TYPE BIGINT");
                default -> {
                    int day = random.nextInt(6);
                    run("UPSERT INTO t (id, n, since) VALUES (" + id + ", " + step + ", DATE '2031-05-01' + " + day
                            + ")");
                    model.get(id).put(day, step);
                }
            }
            flushSometimes(random);
            List<String> wanted = model.stream()
                    .flatMap(ofKey -> IntStream.range(0, 6).mapToObj(ofKey::floorEntry))
                    .map(found -> "[" + (found == null ? null : found.getValue()) + "]")
                    .toList();
            assertThat(run(
                            "SELECT n FROM (SELECT k, d, DATE '2031-05-01' + d::INT AS day FROM range(2) a(k), range(6) b(d)) e"
                                    + " LEFT JOIN t FOR SYSTEM_TIME AS OF e.day ON t.id = e.k ORDER BY k, d"))
                    .as("after step %s", step)
                    .isEqualTo(wanted);
        }
    }

    private void flushSometimes(Random random) {
        if (random.nextInt(5) == 0) {
            catalog.syncs().flushCold(catalog.reads().table(APP, new TableReference("app", "t")), () -> {});
        }
    }

    /** The hot tier's retention and grace are to outlast any statement. Here they pass at once, so only while none reads. */
    private void tidy() {
        updating.lock();
        try {
            upkeepTime = upkeepTime.plus(Duration.ofMinutes(1));
            upkeep.round();
        } finally {
            updating.unlock();
        }
    }

    /** ERASE lists the generations while it waits for the old ones to go. */
    private HotStore tidiedWhenListed() {
        return (HotStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {HotStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("generations")) {
                        tidy();
                    }
                    return method.invoke(hot, arguments);
                });
    }

    private List<String> run(String script) {
        List<String> rows = rows(script);
        tidy();
        return rows;
    }

    private List<String> rows(String script) {
        List<String> rows = new ArrayList<>();
        try (Answer answer = sql.execute(APP, script, null, new Cancellation())) {
            for (Object[] row = answer.result().next();
                    row != null;
                    row = answer.result().next()) {
                rows.add(Arrays.toString(row));
            }
        }
        return rows;
    }
}
