package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.live.LiveQuery;
import io.streamhouse.sql.live.Subscription;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.syntax.Setting;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Ask;
import io.streamhouse.storage.file.FileCache;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.LakeReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs scripts for every protocol. Safe to share between threads. Every failure is a {@code StreamhouseException}. */
public final class SqlService implements AutoCloseable {
    /** The stack that a calling thread needs. DuckDB recurses over a deep query, and an overflow ends the process. */
    public static final long STACK_BYTES = 32L << 20;

    private static final Logger LOG = LoggerFactory.getLogger(SqlService.class);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(50);
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
    private static final String WARM_UP =
            "SELECT state, count(*), max(started_at) FROM sys.queries GROUP BY 1 ORDER BY 1";

    /**
     * Where queries read.
     *
     * @param scratch a directory of this service's own, for what does not fit in memory
     * @param lakeDirectories DuckDB can open no file outside these, so they cover every path that {@code files} gives
     */
    public record Storage(
            ReadCatalog catalog,
            HotStore hot,
            LakeReader lake,
            FileCache files,
            Path scratch,
            List<Path> lakeDirectories) {}

    private final CommandRunner commands;
    private final QueryRewriter rewriter;
    private final SqlLimits limits;
    private final Requests requests;
    private final Listings listings;
    private final Scans scans;
    private final ViewQueries views;
    private final MetricQueries metrics;
    private final Path exports;
    private final ReadCatalog catalog;
    private final Semaphore liveBytes = new Semaphore(Subscription.BUDGET_BYTES);
    private final ScheduledExecutorService background;
    private final CompletableFuture<Engine> engine;

    public SqlService(Storage storage, CommandRunner commands, SqlLimits limits) {
        this(storage, commands, (session, query) -> query, limits);
    }

    /** Returns at once, while DuckDB starts in the background. A query that comes sooner waits for it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The repeating tasks end with the executor.
    public SqlService(Storage storage, CommandRunner commands, QueryRewriter rewriter, SqlLimits limits) {
        this.rewriter = rewriter;
        this.commands = commands;
        this.limits = limits;
        this.catalog = storage.catalog();
        this.exports = Export.directory(storage.scratch());
        this.requests = new Requests(limits, storage.catalog());
        this.listings = new Listings(storage.catalog(), requests);
        this.background = Executors.newScheduledThreadPool(2, task -> {
            Thread thread = new Thread(null, task, "sql-background", STACK_BYTES);
            thread.setDaemon(true);
            return thread;
        });
        this.engine = CompletableFuture.supplyAsync(() -> start(storage, requests, limits), background);
        this.scans = new Scans(storage, requests, engine::join);
        this.views = new ViewQueries(engine::join);
        this.metrics = new MetricQueries(catalog, requests, engine::join, limits);
        long watch = WATCH_INTERVAL.toMillis();
        long sweep = SWEEP_INTERVAL.toMillis();
        background.scheduleWithFixedDelay(requests::watch, watch, watch, TimeUnit.MILLISECONDS);
        engine.thenAccept(
                started -> background.scheduleWithFixedDelay(started::sweep, sweep, sweep, TimeUnit.MILLISECONDS));
    }

    /**
     * Runs the statements in order, on the caller's thread, and stops at the first that fails. None runs unless
     * Streamhouse's own syntax is right in all of them.
     *
     * @param id what {@link #cancel} knows the request by; null makes one up
     */
    public Answer execute(Session session, String script, @Nullable String id, Cancellation cancellation) {
        return execute(session, script, id, cancellation, false);
    }

    /** The same, for a client that may take pushed rows: then the last statement may be a SUBSCRIBE. */
    public Answer execute(
            Session session, String script, @Nullable String id, Cancellation cancellation, boolean pushes) {
        List<Statement> statements = parse(script);
        LiveSql.requireCarried(statements, pushes);
        if (statements.size() == 1 && statements.get(0) instanceof Statement.CancelQuery query) {
            // Takes no place among the open requests, so that it works when they are all taken.
            cancel(session.principal(), query.id());
            return new Answer(UUID.randomUUID().toString(), Result.empty(), null, () -> {});
        }
        Request request = requests.open(session.principal(), id, cancellation);
        Answer answer = null;
        try {
            Session changed = null;
            Result result = Result.empty();
            Subscription subscription = null;
            for (Statement statement : statements) {
                drain(result);
                cancellation.check();
                Session current = changed == null ? session : changed;
                result = Result.empty();
                if (statement instanceof Statement.Set set) {
                    changed = Settings.with(current, set.setting(), set.value());
                } else if (statement instanceof Statement.Reset reset) {
                    Setting setting = reset.setting();
                    changed = setting == null ? Session.of(current.principal()) : Settings.with(current, setting, null);
                } else if (statement instanceof Statement.Subscribe subscribe) {
                    subscription = subscribe(current, subscribe, request);
                } else {
                    result = run(current, statement, request);
                    Session after = current.after(result.plans());
                    changed = after.equals(current) ? changed : after;
                }
            }
            answer = new Answer(request.id(), result, changed, subscription, () -> requests.close(request));
            return answer;
        } finally {
            if (answer == null) {
                requests.close(request);
            }
        }
    }

    /** Every row of a table as any query reads it, for a command that is running. There is no time limit. */
    public Result readTable(Principal principal, TableName table, Cancellation cancellation) {
        String text = "SELECT * FROM " + SqlText.name(table.schema(), table.table());
        return open(
                Session.of(principal), new Statement.Query(text, 1, 1), new Request("", principal, cancellation), true);
    }

    /** Runs one query into a Parquet file, which the caller closes. */
    public Export export(Session session, String script, @Nullable String id, Cancellation cancellation)
            throws IOException {
        List<Statement> statements = parse(script);
        if (statements.size() > 1 || !(statements.get(0) instanceof Statement.Query query)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "Only the result of one query can be exported", "Give one SELECT.");
        }
        Request request = requests.open(session.principal(), id, cancellation);
        try {
            return request.catchingUp(() -> {
                try (Execution prepared = open(session, query, request, false)) {
                    return Export.of(prepared, exports, limits.spillBytes(), cancellation, background);
                }
            });
        } finally {
            requests.close(request);
        }
    }

    /** Whether queries can call a built-in function of that name, which is in lower case. */
    public static boolean hasFunction(String name) {
        return QueryTree.allows(name);
    }

    public ViewQueries views() {
        return views;
    }

    public PolicyEngine policies() {
        return new PolicyEngine(engine::join);
    }

    public MetricQueries metrics() {
        return metrics;
    }

    public Scans scans() {
        return scans;
    }

    /** Lets go of the rows that are kept between queries, in memory or on scratch disk. */
    public void dropCachedRows() {
        engine.join().dropCachedRows();
    }

    /** Cancels one of the user's own requests, or for an administrator anyone's, or fails with {@code NOT_FOUND}. */
    public void cancel(Principal principal, String id) {
        requests.cancel(principal, id);
    }

    /** Cancels what is running, and waits a few seconds for it to end. */
    @Override
    public void close() {
        try {
            if (requests.stop(STOP_PATIENCE)) {
                engine.get().close(STOP_PATIENCE);
            } else {
                LOG.warn("Some statements did not stop, so DuckDB stays open");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | SQLException e) {
            LOG.warn("Could not close DuckDB", e);
        } finally {
            background.shutdownNow();
        }
    }

    private List<Statement> parse(String script) {
        if (script.length() > limits.scriptCharacters()) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The request holds more than " + limits.scriptCharacters() + " characters of SQL",
                    "Send shorter statements, one at a time.");
        }
        List<Statement> statements = Parser.parse(script);
        if (statements.isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.SYNTAX_ERROR, "The request holds no statement", "Send one, such as SHOW TABLES.");
        }
        return statements;
    }

    private Result run(Session session, Statement statement, Request request) {
        if (statement instanceof Statement.Query || statement instanceof Statement.Kql) {
            return open(session, statement, request, true);
        }
        if (statement instanceof Statement.Promql promql) {
            return metrics.run(session, promql, request, () -> {});
        }
        if (statement instanceof Statement.Explain explain) {
            return explain(session, explain, request);
        }
        if (statement instanceof Statement.Describe describe && Ask.Suffix.of(describe.table()) != Ask.Suffix.NONE) {
            return run(session, new Statement.DescribeQuery(Listings.everything(describe.table())), request);
        }
        if (statement instanceof Statement.DescribeQuery describe) {
            try (Execution query = open(session, describe.query(), request, false)) {
                return Listings.describe(query);
            }
        }
        // A command's own text may hold a password, so only its kind is shown.
        String kind = statement.getClass().getSimpleName().replaceAll("(?<=.)(?=[A-Z])", " ");
        request.begins(kind.toUpperCase(Locale.ROOT), false);
        if (statement instanceof Statement.Describe describe) {
            return listings.describe(session, describe.table());
        }
        if (statement instanceof Statement.ShowTables show) {
            return listings.tables(session, show.schema());
        }
        if (statement instanceof Statement.CancelQuery query) {
            cancel(session.principal(), query.id());
            return Result.empty();
        }
        return commands.run(session, (Command) statement, request.cancellation());
    }

    private Subscription subscribe(Session session, Statement.Subscribe subscribe, Request request) {
        requests.subscribe(request);
        LiveQuery query = subscribe.query() instanceof Statement.Promql promql
                ? metrics.live(session, promql, request)
                : new LiveSql(catalog, session, request, now -> open(now, subscribe.query(), request, true));
        return new Subscription(query, subscribe.every(), request.cancellation(), liveBytes);
    }

    private Result explain(Session session, Statement.Explain explain, Request request) {
        long started = System.nanoTime();
        try (Execution query = open(session, explain.query(), request, explain.analyze())) {
            List<String> lines =
                    new ArrayList<>(query.explain().isEmpty() ? List.of("no table is read") : query.explain());
            lines.addAll(views.explain(query.plans()));
            lines.addAll(query.translation());
            if (explain.analyze()) {
                String rows = Relation.count(drain(query), "row");
                lines.add("result: " + rows + " in " + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started)
                        + " ms");
            }
            return Listings.explain(lines);
        }
    }

    private Execution open(Session session, Statement statement, Request request, boolean run) {
        if (statement instanceof Statement.Kql kql) {
            request.begins(kql.text(), true);
            return KqlQueries.open(session, kql, listings, run, (query, runs) -> start(session, query, request, runs));
        }
        if (!(statement instanceof Statement.Query written)) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED, "A query in this language cannot be used here", "Write it in SQL.");
        }
        request.begins(written.text(), true);
        Statement.Query query =
                new Statement.Query(rewriter.rewrite(session, written.text()), written.line(), written.column());
        return start(session, query, request, run);
    }

    private Execution start(Session session, Statement.Query query, Request request, boolean run) {
        try {
            return request.catchingUp(() -> engine.join().open(session, query, request, run));
        } catch (CompletionException e) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The query engine did not start", "See the server's log for the cause.", e);
        }
    }

    /** Reads a result to its end, closes it and counts its rows. */
    private static long drain(Result result) {
        try (result) {
            long rows = 0;
            while (result.next() != null) {
                rows++;
            }
            return rows;
        }
    }

    /** The first query loads most of the code that any query needs, so it should not be a user's. */
    private static Engine start(Storage storage, Requests requests, SqlLimits limits) {
        try {
            Engine started = new Engine(storage, requests, limits);
            Session nobody = Session.of(new Principal("", ""));
            Request request = new Request("", nobody.principal(), new Cancellation());
            drain(started.open(nobody, new Statement.Query(WARM_UP, 1, 1), request, true));
            return started;
        } catch (IOException | SQLException | RuntimeException | LinkageError e) {
            LOG.error("DuckDB did not start", e);
            throw new CompletionException(e);
        }
    }
}
