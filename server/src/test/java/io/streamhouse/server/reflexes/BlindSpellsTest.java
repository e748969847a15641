package io.streamhouse.server.reflexes;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.FeedRoute;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.followers.Followers;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.JobFolder;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.server.runtime.Conditions;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.server.tables.WriteRoutes;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.tiering.TieringService;
import io.streamhouse.tiering.TieringSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a reflex makes of rows that nobody could write, or that were trimmed unread. Time moves only when it is told to. */
@Timeout(120)
class BlindSpellsTest {
    private static final Session APP = new Session(new Principal("admin", "default"), "app", null, null);
    private static final Instant START = Instant.parse("2031-05-06T00:00:00Z");
    private static final String ALERTS =
            "SELECT host, round(epoch(fired_at) - " + START.getEpochSecond() + ")::INT FROM alerts ORDER BY 2, 1";

    private final MemoryHotStore hot = new MemoryHotStore();
    private final ExecutorService background = Executors.newCachedThreadPool();
    private volatile Instant now = START;
    private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
    private Path root;
    private Catalog catalog;
    private TieringService tiering;
    private NativeTables tables;
    private Feeds feeds;
    private HttpServer http;
    private Followers followers;
    private DiskFileCache cache;
    private SqlService sql;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        root = directory;
        catalog = new Catalog(root.resolve("catalog.db"), clock);
        Path warehouse = root.resolve("warehouse");
        Lakes lakes = new Lakes(new LocalFileStore(), warehouse.toString(), catalog.tiering(), root.resolve("lake"));
        TieringSettings eager = new TieringSettings(2, 2_048, 1, Duration.ZERO, 1, Duration.ofMillis(100));
        tiering = new TieringService(catalog.tiering(), hot, lakes, eager, 0, 1);
        feeds = new Feeds(
                catalog,
                new TableRows(lakes, hot, root.resolve("feeds"), 1 << 20),
                new FeedLimits(2, 1 << 20, 100, 4),
                clock);
        restart();
        http = new HttpServer(0, () -> true, token -> Optional.of(reflex().principal()));
        FeedRoute.add(http, feeds);
        KeptTables kept = new KeptTables(tables);
        followers = new Followers(
                catalog,
                feeds,
                new ContinuousObjects(catalog, kept, new ObjectJobs(null, null, null, () -> false)),
                http);
        CommandRunner natives = (session, command, cancellation) ->
                new NativeCommands(catalog, tables, null).run(session, command, cancellation);
        Functions functions = new Functions(catalog, root.resolve("functions"));
        cache = new DiskFileCache(new LocalFileStore(), warehouse, root.resolve("cache"), 1 << 20);
        sql = new SqlService(
                new SqlService.Storage(catalog.reads(), hot, lakes, cache, root.resolve("sql"), List.of(warehouse)),
                new ReflexCommands(catalog, followers, functions, kept, Webhooks.parse(""), root, natives),
                SqlLimits.DEFAULT);
        feeds.applyPoliciesWith(sql::policies);
        run("CREATE SCHEMA app; CREATE STREAM s (host TEXT); INSERT INTO s VALUES ('old'), ('old')");
    }

    @AfterEach
    void close() throws IOException, SQLException, InterruptedException {
        tiering.close();
        background.shutdownNow();
        assertThat(background.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        http.close();
        feeds.close();
        sql.close();
        cache.close();
        catalog.close();
    }

    @Test
    void theTimeInWhichTheServerWasDownIsNoSilence() throws Exception {
        run("CREATE REFLEX r ON s PARTITION BY host WHEN ABSENT FOR '30s' THEN INSERT INTO alerts");
        run("INSERT INTO s VALUES ('dead before')");
        runUntil(25);
        run("INSERT INTO s VALUES ('alive'), ('dead since')");
        runUntil(35);
        restart();
        runUntil(335);
        runUntil(340);
        run("INSERT INTO s VALUES ('alive')");
        runUntil(400);

        assertThat(alerts(3)).isEqualTo("[[dead before, 30], [dead since, 355], [alive, 370]]");
    }

    @Test
    void entriesThatWereTrimmedUnreadAreCountedAndAreNoSilence() throws Exception {
        run("CREATE REFLEX r ON s WHEN ABSENT FOR '30s' THEN INSERT INTO alerts");
        for (int second = 20; second <= 100; second += 20) {
            runUntil(second);
            run("INSERT INTO s VALUES ('at " + second + "')");
        }
        run("ALTER STREAM s SET (max_length = '1')");
        loseTheLog();
        runUntil(200);

        assertThat(alerts(1)).isEqualTo("[[at 100, 130]]");
        Conditions.await(
                "the count shows",
                () -> run("SELECT reader, missed_entries FROM sys.feeds").equals("[[r, 4]]"));
    }

    @Test
    void theFeedCountsEachMissedEntryOnceFromAnyStartAndWithNoneAfterIt() {
        Followers.Start start = followers.start(APP, new TableReference("app", "s"));
        FeedPosition withRows = followers.withRowsFirst(start);
        run("INSERT INTO s SELECT 'new' FROM range(5)");
        FeedPosition midway = read(start.position()).position();
        run("TRUNCATE s");
        assertThat(readAll(start.position()).missedEntries())
                .as("the changelog has them")
                .isZero();

        loseTheLog();
        assertThat(readAll(withRows).missedEntries()).isEqualTo(7);
        assertThat(readAll(midway).missedEntries()).isEqualTo(3);
        FeedPosition end = readAll(start.position());
        assertThat(end.missedEntries()).isEqualTo(5);

        run("INSERT INTO s VALUES ('last')");
        assertThat(readAll(end).missedEntries()).isEqualTo(5);
        assertThat(readAll(start.position()).missedEntries()).isEqualTo(5);
        assertThat(readAll(FeedPosition.earliest()).missedEntries()).isZero();
    }

    private FeedBatch read(FeedPosition from) {
        FeedPosition stored = Json.read(Json.write(from), FeedPosition.class);
        return feeds.of(APP.principal()).read(new FeedRequest(new TableName("app", "s"), List.of(), stored, 0));
    }

    private FeedPosition readAll(FeedPosition from) {
        FeedBatch batch = read(from);
        return batch.caughtUp() ? batch.position() : readAll(batch.position());
    }

    /** Forgets all that the writers had in memory. */
    private void restart() {
        tables = new NativeTables(
                catalog, hot, () -> sql, location -> {}, Scratch.in(root.resolve("writes"), 1 << 20), clock);
    }

    private void runUntil(int second) {
        now = START.plusSeconds(second);
        tables.round(Runnable::run);
    }

    private void loseTheLog() {
        background.execute(tiering::run);
        Table stream = catalog.reads().table(APP, new TableReference("app", "s"));
        catalog.syncs().flushCold(stream, () -> {});
        hot.trim(stream.generation().id(), Long.MAX_VALUE);
        // Lets go of the cursors, which hold entries too.
        feeds.close();
    }

    private ContinuousObject reflex() {
        return catalog.store().image().objects().values().iterator().next();
    }

    /** Starts the job, and gives each firing's host and second once there are so many. */
    private String alerts(int count) throws Exception {
        WriteRoutes.add(http, tables);
        http.start();
        ReflexJob job = new ReflexJob(
                "r",
                Json.write(reflex().read(Reflex.class, Reflex.FORMAT)),
                new CatalogEndpoint(URI.create("http://127.0.0.1:" + http.port()), "r"),
                JobFolder.local(Files.createDirectory(root.resolve("job"))),
                Webhooks.parse(""));
        Future<?> running = background.submit(() -> {
            job.run(new UsersEgressTest.Alone());
            return null;
        });
        Conditions.await(
                "the reflex has fired",
                () -> running.isDone()
                        || run("SELECT count(*) >= " + count + " FROM alerts").equals("[[true]]"));
        assertThat(running).isNotDone();
        return run(ALERTS);
    }

    private String run(String script) {
        List<String> rows = new ArrayList<>();
        try (Answer answer = sql.execute(APP, script, null, new Cancellation())) {
            Stream.generate(answer.result()::next)
                    .takeWhile(Objects::nonNull)
                    .forEach(row -> rows.add(Arrays.toString(row)));
        }
        return rows.toString();
    }
}
