package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Clauses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs queries: a fixed set of workers on one DuckDB, and the tails that they share. */
final class Engine {
    /**
     * Kept for queries that read only system tables, so that a busy server can still be inspected. They also run a query that a statement
     * needs while it holds a worker, such as for an INSERT's defaults: else enough such statements would all wait for each other.
     */
    private static final int SYSTEM_WORKERS = 4;

    private static final long POLL_MILLIS = 50;

    private record Bound(Worker worker, Bindings bindings) {}

    private interface Poll<T> {
        @Nullable
        T next() throws InterruptedException;
    }

    private interface Binding {
        Bound bind(Resources resources) throws IOException, SQLException;
    }

    private final SqlLimits limits;
    private final Database database;
    private final Tails tails;
    private final Mirrors mirrors;
    private final Binder binder;
    private final BlockingQueue<Worker> workers = new LinkedBlockingQueue<>();
    private final BlockingQueue<Worker> systemWorkers = new LinkedBlockingQueue<>();

    private final Shares shares;
    private final Shares systemShares;

    /** The statements that hold a worker. A statement's queries have one cancellation. */
    private final Set<Cancellation> working = ConcurrentHashMap.newKeySet();

    Engine(SqlService.Storage storage, Requests requests, SqlLimits limits) throws IOException, SQLException {
        shares = new Shares(limits.runningQueries(), "queries", storage.catalog()::hasShare);
        systemShares = new Shares(SYSTEM_WORKERS, "queries", storage.catalog()::hasShare);
        this.limits = limits;
        DriverFaults.deleteUnpackedLibrary();
        int count = limits.runningQueries() + SYSTEM_WORKERS;
        List<Path> allowed = new ArrayList<>(storage.lakeDirectories());
        allowed.add(Export.directory(storage.scratch()));
        Path mirrored = emptied(storage.scratch().resolve("mirrors"));
        allowed.add(mirrored);
        database = new Database(limits, emptied(storage.scratch().resolve("spill")), allowed, count);
        for (int number = 0; number < count; number++) {
            (number < SYSTEM_WORKERS ? systemWorkers : workers)
                    .add(new Worker(database.queryConnection(number), Database.catalog(number)));
        }
        tails = new Tails(database, storage.hot());
        mirrors = new Mirrors(database, storage.hot(), mirrored, limits.mirrorBytes());
        binder = new Binder(storage, database, tails, mirrors, requests);
    }

    /** Binds the query and, if asked, starts it. */
    Execution open(Session session, Statement.Query query, Request request, boolean run) {
        return open(query, request, run, resources -> {
            Clauses clauses = Clauses.of(query);
            QueryTree tree = QueryTree.parse(database, clauses.plain());
            boolean system = !tree.tables().isEmpty()
                    && tree.tables().stream().allMatch(table -> Binder.isSystem(session, table));
            boolean inner = !working.add(request.cancellation());
            if (!inner) {
                resources.add(() -> working.remove(request.cancellation()));
            }
            Worker worker = system || inner
                    ? take(systemWorkers, systemShares, request, resources)
                    : take(workers, shares, request, resources);
            HistoryBinder history = binder.history(session, clauses, tree, worker);
            return new Bound(
                    worker,
                    binder.bind(session, tree, history, request.catchesUp(), resources, request.cancellation()));
        });
    }

    /** Starts a query of our own, in which the table's name stands for a part of it. */
    Execution open(Session session, TableReference table, Binder.Part part, Statement.Query query, Request request) {
        return open(
                query,
                request,
                true,
                resources -> new Bound(
                        take(workers, shares, request, resources),
                        binder.bind(session, table, part, resources, request.cancellation())));
    }

    /** Binds a query of our own, in which the name stands for the relation. */
    Execution open(TableReference name, Relation relation, Statement.Query query, boolean run) {
        Request request = new Request("", new Principal("", ""), new Cancellation());
        return open(query, request, run, resources -> {
            Bindings bindings = new Bindings(Set.of());
            bindings.add(name, new TableName(requireNonNull(name.schema()), name.table()), relation);
            return new Bound(take(workers, shares, request, resources), bindings);
        });
    }

    /** The query's tree, once it has passed the allow-lists. */
    QueryTree parse(Statement.Query query) {
        try {
            return QueryTree.parse(database, query);
        } catch (SQLException e) {
            throw Failures.of(e, limits);
        }
    }

    private Execution open(Statement.Query query, Request request, boolean run, Binding binding) {
        Resources resources = new Resources();
        Cancellation cancellation = request.cancellation();
        Function<Throwable, StreamhouseException> failures = failure -> {
            resources.close();
            cancellation.check();
            StreamhouseException worded = Failures.of(failure, limits);
            if (worded.code() == ErrorCode.MEMORY_LIMIT_EXCEEDED) {
                dropCachedRows();
            }
            return worded;
        };
        try {
            request.waits();
            Bound bound = binding.bind(resources);
            resources.add(bound.worker()::end);
            Execution execution =
                    new Execution(bound.worker(), bound.bindings(), query.text(), resources, cancellation, failures);
            if (run) {
                execution.start();
            } else {
                execution.prepare();
            }
            return execution;
        } catch (IOException | SQLException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
            throw failures.apply(e);
        }
    }

    void sweep() {
        tails.sweep(false);
        mirrors.sweep(false);
    }

    void dropCachedRows() {
        tails.sweep(true);
        mirrors.sweep(true);
    }

    /** No query may be open. DuckDB stays open if it is still at work after the time. */
    void close(Duration patience) throws SQLException, InterruptedException {
        if (mirrors.stop(patience)) {
            database.close();
        }
    }

    /** The worker is the request's until the resources are closed. */
    private static Worker take(BlockingQueue<Worker> pool, Shares shares, Request request, Resources resources) {
        Shares.Place place = await(() -> shares.poll(request.principal(), POLL_MILLIS), request.cancellation());
        resources.add(place);
        Worker worker = await(() -> pool.poll(POLL_MILLIS, TimeUnit.MILLISECONDS), request.cancellation());
        resources.add(() -> pool.add(worker));
        request.runsOn(worker);
        resources.add(() -> request.runsOn(null));
        return worker;
    }

    private static <T> T await(Poll<T> poll, Cancellation cancellation) {
        try {
            T found = null;
            while (found == null) {
                cancellation.check();
                found = poll.next();
            }
            return found;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failures.stopping();
        }
    }

    /** A process that was killed leaves its files behind. */
    private static Path emptied(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(directory))) {
            for (Path file : files.toList()) {
                Files.deleteIfExists(file);
            }
        }
        return directory;
    }
}
