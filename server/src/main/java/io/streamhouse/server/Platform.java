package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Audit;
import io.streamhouse.catalog.service.freshness.Freshness;
import io.streamhouse.catalog.service.read.Moments;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.jobs.IngestJob;
import io.streamhouse.server.access.CommandGate;
import io.streamhouse.server.access.GovernanceCommands;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.control.Commands;
import io.streamhouse.server.control.CopyFolders;
import io.streamhouse.server.control.HotUpkeep;
import io.streamhouse.server.control.JobRunner;
import io.streamhouse.server.control.Reconciler;
import io.streamhouse.server.control.SourceCare;
import io.streamhouse.server.control.Verifier;
import io.streamhouse.server.derived.DeriveCommands;
import io.streamhouse.server.derived.DerivedJobs;
import io.streamhouse.server.engine.EngineRoutes;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.FeedRoute;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.flight.FlightSqlServer;
import io.streamhouse.server.followers.Followers;
import io.streamhouse.server.functions.FunctionChecks;
import io.streamhouse.server.functions.FunctionCommands;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.history.EraseCommands;
import io.streamhouse.server.history.Eraser;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.LoadRoutes;
import io.streamhouse.server.iceberg.IcebergRoutes;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.DropCommands;
import io.streamhouse.server.objects.FlinkQueries;
import io.streamhouse.server.objects.JobTokens;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.server.postgres.PostgresServer;
import io.streamhouse.server.redis.RedisServer;
import io.streamhouse.server.reflexes.ReflexCommands;
import io.streamhouse.server.routes.CatalogRoutes;
import io.streamhouse.server.routes.Metrics;
import io.streamhouse.server.runtime.EmbeddedFlink;
import io.streamhouse.server.runtime.EmbeddedFluss;
import io.streamhouse.server.runtime.EmbeddedGateway;
import io.streamhouse.server.runtime.Logging;
import io.streamhouse.server.runtime.Rehearsal;
import io.streamhouse.server.runtime.TemporaryFiles;
import io.streamhouse.server.sinks.SinkCommands;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.server.tables.StreamRoutes;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.server.tables.WriteRoutes;
import io.streamhouse.server.views.ViewCommands;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.storage.lake.Warehouse;
import io.streamhouse.tiering.TieringJob;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything in one process: ZooKeeper, Fluss, Flink, the catalog, the reconciler and the HTTP port. */
public final class Platform implements AutoCloseable {
    public static final int GATEWAY_OFFSET = 3;

    private static final Logger LOG = LoggerFactory.getLogger(Platform.class);
    private static final int POSTGRES_OFFSET = 1;
    private static final int FLIGHT_OFFSET = 2;
    private static final int FLINK_WEB_OFFSET = 4;
    private static final int REDIS_OFFSET = 5;
    private static final int LOCAL_HTTP_OFFSET = 6;
    private static final int FLUSS_OFFSET = 10;
    private static final int PORTS = 20;

    /** What the statements and the protocols are built on. */
    private record Core(
            Config config,
            DataHome home,
            HttpServer http,
            ExecutorService workers,
            Catalog catalog,
            HotStore hot,
            Lakes lakes,
            DiskFileCache cache,
            Reconciler reconciler,
            ObjectJobs jobs) {
        Path scratch(String name) {
            return home.resolve("tmp").resolve(name);
        }
    }

    private final Clock clock = Clock.systemUTC();
    private final int port;
    private final Listening listening;
    private final URI url;
    private final Tokens tokens;
    /** The newest first, which is the order to close them in. */
    private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();

    private final CountDownLatch stopped = new CountDownLatch(1);
    private final CountDownLatch tieringStarted = new CountDownLatch(1);
    private volatile boolean ready;

    private Platform(int port, Listening listening, Tokens tokens) {
        this.port = port;
        this.listening = listening;
        url = Listening.LOOPBACK.url(listening.equals(Listening.LOOPBACK) ? port : port + LOCAL_HTTP_OFFSET);
        this.tokens = tokens;
    }

    /** Returns once statements can run. */
    public static Platform start(Path dataDirectory, int port, @Nullable Path configFile) {
        if (port < 1 || port > 65_536 - PORTS) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Port " + port + " and the " + (PORTS - 1) + " after it are not all ports",
                    "Choose one from 1024 to 65516.");
        }
        Config config = Config.load(configFile, System.getenv());
        try {
            DataHome home = DataHome.lock(dataDirectory);
            Platform platform = null;
            try {
                String given = Objects.requireNonNullElse(System.getenv("STREAMHOUSE_ADMIN_TOKEN"), "")
                        .strip();
                platform =
                        new Platform(port, config.listening(), new Tokens(given.isEmpty() ? home.adminToken() : given));
                platform.own(home);
                platform.assemble(home, port, config);
                return platform;
            } catch (IOException | RuntimeException e) {
                LOG.error("Streamhouse could not start", e);
                if (platform == null) {
                    home.close();
                } else {
                    platform.close();
                }
                throw e;
            }
        } catch (IOException e) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "The data directory " + dataDirectory + " cannot be used: "
                            + e.getClass().getSimpleName() + " " + e.getMessage(),
                    "Check that it is a directory that you may write to, and that its disk has room.",
                    e);
        }
    }

    private void assemble(DataHome home, int port, Config config) throws IOException {
        Logging.toDirectory(home.resolve("logs"));
        Path scratch = home.resolve("tmp");
        TemporaryFiles.keepIn(scratch);
        HttpServer http = new HttpServer(listening, port, () -> ready, tokens::principal);
        if (url.getPort() != port) {
            http.alsoOnLoopback(url.getPort());
        }
        ExecutorService workers = Executors.newCachedThreadPool(daemons("platform"));
        own(workers::shutdownNow);
        Catalog catalog = own(new Catalog(
                home.catalogFile(),
                Objects.requireNonNullElse(config.secretKeyFile(), home.resolve("secret.key")),
                clock));
        tokens.accept(catalog.accounts()::principal);
        http.limit(
                principal -> !principal.equals(Tokens.JOBS) && catalog.guard().hasShare(principal));
        own(http).start();
        Path localWarehouse = config.warehouse() != null && config.warehouse().startsWith("/")
                ? Path.of(config.warehouse())
                : home.resolve("warehouse");
        String warehouse = Objects.requireNonNullElse(config.warehouse(), localWarehouse.toString());
        FileStore files = openWarehouse(catalog, config, warehouse);

        CompletableFuture<EmbeddedFlink> startingFlink = CompletableFuture.supplyAsync(
                () -> EmbeddedFlink.start(home.resolve("flink"), port + FLINK_WEB_OFFSET), workers);
        CompletableFuture<EmbeddedGateway> startingGateway = startingFlink.thenApplyAsync(
                started -> EmbeddedGateway.start(
                        port + GATEWAY_OFFSET,
                        port + FLINK_WEB_OFFSET,
                        new CatalogEndpoint(url, tokens.admin()),
                        warehouse.startsWith("/")),
                workers);
        EmbeddedFluss fluss;
        EmbeddedFlink flink;
        try {
            fluss = own(EmbeddedFluss.start(home.resolve("fluss"), port + FLUSS_OFFSET));
        } finally {
            flink = own(join(startingFlink));
            own(join(startingGateway));
        }
        HotStore hot = own(FlussHotStore.connect(fluss.bootstrapServers()));
        CompletableFuture<Void> rehearsal = Rehearsal.start(catalog.store().image(), hot, tieringStarted, workers);

        addRoutes(http, catalog, new Warehouse(files, warehouse, catalog.tiering(), scratch));
        CatalogEndpoint endpoint = new CatalogEndpoint(url, tokens.jobs());
        CopyFolders copies = new CopyFolders(catalog, home.resolve("copies"));
        JobTokens jobTokens = new JobTokens(catalog.store()::image);
        tokens.accept(jobTokens::principal);
        ObjectJobs jobs = new ObjectJobs(home.resolve("jobs"), url, jobTokens, () -> ready);
        Reconciler reconciler = own(new Reconciler(
                catalog,
                new JobRunner(flink.cluster(), clock),
                jobs,
                new TieringJob(
                        endpoint,
                        fluss.bootstrapServers(),
                        warehouse,
                        config.s3(),
                        config.tiering(),
                        scratch.resolve("tiering").toString()),
                source -> new IngestJob(
                        endpoint,
                        fluss.bootstrapServers(),
                        source.spec().kind(),
                        source.id(),
                        copies.of(source.id()).toString(),
                        config.egress())));
        reconciler.start();

        Path cached = scratch.resolve("cache");
        Lakes lakes = new Lakes(files, warehouse, catalog.tiering(), scratch.resolve("lake"));
        DiskFileCache cache = own(new DiskFileCache(files, localWarehouse, cached, config.cacheBytes()));
        Core core = new Core(config, home, http, workers, catalog, hot, lakes, cache, reconciler, jobs);
        SqlService.Storage storage = new SqlService.Storage(
                catalog.reads(), hot, lakes, cache, scratch.resolve("sql"), List.of(localWarehouse, cached));
        serve(core, statements(core, storage));
        startRounds(core, copies);
        join(rehearsal);
        LOG.info("The HTTP routes are {}", http.paths());
        home.announce(url, port);
        ready = true;
        LOG.info("Streamhouse is ready at {}", url);
    }

    private void startRounds(Core core, CopyFolders copies) {
        Catalog catalog = core.catalog();
        repeat("freshness", Freshness.PERIOD, catalog.freshness()::sample);
        repeat("audit", Audit.PERIOD, catalog.audit()::flush);
        repeat("moments", Moments.IDLE_LIMIT, catalog.moments()::sweep);
        repeat("copy-folders", CopyFolders.PERIOD, copies::round);
        repeat(
                "source-care",
                SourceCare.PERIOD,
                new SourceCare(catalog, core.reconciler(), core.config().egress(), core.workers(), clock)::round);
        repeat(
                "hot-upkeep",
                HotUpkeep.PERIOD,
                new HotUpkeep(catalog.store()::image, core.hot(), core.config().hotRetention(), clock)::round);
    }

    /** Everything that runs a statement. */
    private SqlService statements(Core core, SqlService.Storage storage) throws IOException {
        Catalog catalog = core.catalog();
        Config config = core.config();
        Feeds feeds = own(new Feeds(
                catalog,
                new TableRows(core.lakes(), core.hot(), core.scratch("feeds"), FeedLimits.SORT_MEMORY_BYTES),
                FeedLimits.DEFAULT,
                clock));
        FeedRoute.add(core.http(), feeds);
        repeat("feeds", Feeds.PERIOD, feeds::sweep);
        // VERIFY and writes are statements that themselves run queries.
        CompletableFuture<SqlService> queries = new CompletableFuture<>();
        Verifier verifier = new Verifier(catalog, core.hot(), queries::join, config.egress(), core.scratch("verify"));
        Consumer<String> checkLocation = location ->
                WarehouseChecks.requireWritable(core.lakes().warehouse().files(), location);
        NativeTables natives = new NativeTables(
                catalog,
                core.hot(),
                queries::join,
                checkLocation,
                Scratch.in(core.scratch("writes"), config.queries().spillBytes()),
                clock);
        Eraser eraser = new Eraser(
                catalog,
                new TableRows(
                        core.lakes(),
                        core.hot(),
                        core.scratch("erase"),
                        config.tiering().collapseMemoryBytes()),
                target -> core.lakes().warehouse().folders(target).forEach(core.cache()::forget));
        CommandRunner commands = new Commands(catalog, core.reconciler(), verifier, config.egress(), checkLocation);
        commands = new EraseCommands(catalog, eraser, queries::join, commands);
        commands = new NativeCommands(catalog, natives, commands);
        KeptTables kept = new KeptTables(natives);
        ContinuousObjects objects = new ContinuousObjects(catalog, kept, core.jobs());

        commands = new DropCommands(catalog, objects, kept, commands);
        Followers followers = new Followers(catalog, feeds, objects, core.http());
        commands = new SinkCommands(followers, config.egress(), commands);
        FlinkQueries flink = new FlinkQueries(core.jobs());
        Functions functions = new Functions(catalog, core.home().resolve("functions"));
        commands = new ReflexCommands(
                catalog, followers, functions, kept, config.webhooks(), core.scratch("reflexes"), commands);
        commands = new ViewCommands(catalog, objects, natives, functions, queries, core.http(), clock, commands);
        commands = new FunctionCommands(
                catalog, objects, functions, new FunctionChecks(functions, queries::join, flink), commands);
        new DerivedJobs(flink, functions, feeds).register(catalog, objects, natives);
        commands = new DeriveCommands(objects, kept, flink, functions, clock, commands);

        feeds.applyPoliciesWith(() -> queries.join().policies());
        commands = new CommandGate(catalog, new GovernanceCommands(catalog, queries::join, commands));
        queries.complete(own(new SqlService(storage, commands, functions, config.queries())));
        LoadRoutes.add(core.http(), natives, core.scratch("uploads"));
        WriteRoutes.add(core.http(), natives);
        Streams streams = new Streams(catalog, natives, commands);
        StreamRoutes.add(core.http(), streams);
        own(RedisServer.start(listening, port + REDIS_OFFSET, streams, tokens::principal));
        repeat("native-tables", NativeTables.PERIOD, () -> natives.round(core.workers()));
        return queries.join();
    }

    /** The protocols. */
    private void serve(Core core, SqlService sql) throws IOException {
        Config config = core.config();
        core.http().serve(sql);
        EngineRoutes.add(
                core.http(),
                core.catalog(),
                sql,
                core.scratch("scans"),
                config.queries().spillBytes());
        own(PostgresServer.start(
                listening,
                port + POSTGRES_OFFSET,
                config.postgresConnections(),
                core.catalog(),
                sql,
                tokens::principal));
        own(FlightSqlServer.start(listening, port + FLIGHT_OFFSET, sql, tokens::principal));
    }

    private FileStore openWarehouse(Catalog catalog, Config config, String warehouse) {
        WarehouseChecks.requireUnmoved(catalog.store().image(), warehouse);
        FileStore files = own(new RoutingFileStore(config.s3()));
        // Later, a warehouse that is out of reach is an outage, which the hot tier must be there to bridge.
        if (catalog.store().image().lakes().isEmpty()) {
            WarehouseChecks.requireWritable(files, warehouse);
        }
        return files;
    }

    private void addRoutes(HttpServer http, Catalog catalog, Warehouse warehouse) {
        CatalogRoutes.add(http, IngestCatalog.class, catalog.ingest(), Tokens.JOBS);
        CatalogRoutes.add(http, TieringCatalog.class, catalog.tiering(), Tokens.JOBS, tieringStarted::countDown);
        http.route(
                "GET",
                "/metrics",
                exchange -> exchange.send(
                        Metrics.CONTENT_TYPE,
                        Metrics.render(name -> catalog.reads().systemTable(exchange.principal(), name))));
        http.mount(IcebergRoutes.ROOT, new IcebergRoutes(catalog, warehouse, tokens::principal));
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    private static <T> T join(CompletableFuture<T> starting) {
        try {
            return starting.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof StreamhouseException known ? known : e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task ends with its executor.
    private void repeat(String name, Duration period, Runnable round) {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(daemons(name));
        own(timer::shutdownNow);
        timer.scheduleWithFixedDelay(
                () -> {
                    try {
                        round.run();
                    } catch (RuntimeException e) {
                        LOG.warn("A round of {} failed", name, e);
                    }
                },
                period.toMillis(),
                period.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    private static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** For clients on other machines, if the server listens for them. */
    public URI publicUrl() {
        return listening.url(port);
    }

    /** For clients on this machine: on loopback, without TLS. */
    public URI url() {
        return url;
    }

    public String adminToken() {
        return tokens.admin();
    }

    /** Returns once it has been closed, or the thread is interrupted. */
    public void awaitStop() {
        try {
            stopped.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public synchronized void close() {
        ready = false;
        for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.warn("{} did not stop cleanly", part.getClass().getSimpleName(), e);
            }
        }
        stopped.countDown();
    }
}
