package io.streamhouse.server.views;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Options;
import io.streamhouse.catalog.service.access.Origins;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.catalog.service.store.Origin;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.view.Ancestry;
import io.streamhouse.sql.view.Plan;
import io.streamhouse.sql.view.Strategy;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the statements on materialized views, and passes the others on. */
public final class ViewCommands implements CommandRunner {
    private static final String REFRESH = "refresh";
    /** Each update is a synced write, so updates are gathered for this long while changes keep coming. */
    private static final Duration INCREMENTAL_REFRESH = Duration.ofMillis(400);

    private static final Duration RECOMPUTED_REFRESH = Duration.ofSeconds(10);
    private static final Duration SHORTEST_REFRESH = Duration.ofMillis(100);
    private static final Duration LONGEST_REFRESH = Duration.ofDays(7);
    /** With the usual refresh this makes two seconds. */
    private static final Duration HOT_ALLOWANCE = Duration.ofMillis(1_600);

    private final Catalog catalog;
    private final ContinuousObjects objects;
    private final CommandRunner others;
    private final Functions functions;
    private final ViewPlanner planner;
    private final ViewPace pace;
    private final ViewJobs jobs;

    /** {@code others} must run the statements on native tables. */
    public ViewCommands(
            Catalog catalog,
            ContinuousObjects objects,
            NativeTables natives,
            Functions functions,
            CompletableFuture<SqlService> sql,
            HttpServer http,
            Clock clock,
            CommandRunner others) {
        this.catalog = catalog;
        this.objects = objects;
        this.others = others;
        this.functions = functions;
        planner = new ViewPlanner(catalog.reads(), sql::join);
        pace = new ViewPace(catalog, natives::completeMicros, clock);
        jobs = new ViewJobs(catalog, planner, pace, new NativeCommands(catalog, natives, others));
        jobs.serve(http);
        objects.register(Kind.MATERIALIZED_VIEW, jobs);
        catalog.vitals()
                .followViews(
                        pace::wholeMicros,
                        table -> pace.isView(table)
                                ? natives.firstBatchMicros(table).orElse(Long.MIN_VALUE)
                                : Long.MIN_VALUE);
        catalog.systemTables().registerScoped("views", this::listing);
        explainViews(sql);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If there is no service, there is nothing to explain.
    private void explainViews(CompletableFuture<SqlService> sql) {
        sql.thenAccept(service -> service.views()
                .explainWith(table -> keeper(table.id()).stream()
                        .map(view -> ViewPlanner.heading(
                                view.fullName(),
                                reason(view),
                                ViewDefinition.of(view).refresh()))
                        .toList()));
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (command instanceof Command.CreateView create) {
            return create(session, create, cancellation);
        }
        if (command instanceof Command.RefreshView refresh) {
            refresh(require(session, refresh.name()), new HashSet<>(), cancellation);
            return Result.empty();
        }
        if (command instanceof Command.ExplainView explain) {
            ContinuousObject view = require(session, explain.name());
            return lines(jobs.plan(view, cancellation)
                    .explain(view.fullName(), ViewDefinition.of(view).refresh()));
        }
        return others.run(session, command, cancellation);
    }

    private ContinuousObject require(Session session, TableReference name) {
        ContinuousObject view = objects.require(session, Kind.MATERIALIZED_VIEW, name.schema(), name.table());
        catalog.guard().requireManages(catalog.guard().rights(session.principal()), view);
        return view;
    }

    private Optional<ContinuousObject> keeper(long tableId) {
        return catalog.store().image().keeper(tableId).filter(keeper -> keeper.kind() == Kind.MATERIALIZED_VIEW);
    }

    private Result create(Session given, Command.CreateView create, Cancellation cancellation) {
        // A view follows the latest cuts, whatever its creator's session reads.
        Session session = Session.of(given.principal()).withSchema(given.schema());
        TableReference name = create.name();
        if (create.ifNotExists()
                && !create.explain()
                && objects.find(session, Kind.MATERIALIZED_VIEW, name.schema(), name.table())
                        .isPresent()) {
            return Result.empty();
        }
        Statement.Query written = create.query();
        Functions.Expansion expansion = functions.expand(session, written.text());
        ViewPlanner.Planned planned = planner.plan(
                session, new Statement.Query(expansion.text(), written.line(), written.column()), null, cancellation);
        Map<String, String> options = new LinkedHashMap<>(create.options());
        Duration refresh = refresh(options.remove(REFRESH), planned.strategy());
        Duration hot = refresh.plus(HOT_ALLOWANCE);
        options.putIfAbsent("hot", Durations.format(hot));
        options.putIfAbsent(
                "warm", Durations.format(Collections.min(List.of(hot.plus(Slas.DEFAULT.warm()), Duration.ofDays(1)))));
        // Its past follows from that of its tables, and would keep what ERASE has taken from them.
        options.putIfAbsent("history", "off");
        if (create.explain()) {
            Options.ofStatement(options);
            return lines(planned.explain(name.toString(), refresh));
        }
        Command table =
                new Command.WriteTable(new Write.CreateTable(name, false, planned.columns(), List.of(), options, null));
        ContinuousObject view = objects.createWithTable(
                session,
                name,
                Kind.MATERIALIZED_VIEW,
                ViewDefinition.FORMAT,
                new ViewDefinition(
                        written.text(),
                        expansion.text(),
                        session.schema(),
                        refresh,
                        planned.strategy().reason()),
                Stream.concat(planned.reads().stream(), expansion.ids().stream())
                        .collect(Collectors.toSet()),
                free -> others.run(session, table, cancellation).close(),
                cancellation);
        try {
            recordOrigins(view, planned.strategy().plan());
            await(view, 0, 0, cancellation);
        } catch (StreamhouseException e) {
            objects.drop(session, view, true, new Cancellation());
            throw e;
        }
        return Result.empty();
    }

    private void recordOrigins(ContinuousObject view, @Nullable Plan plan) {
        if (plan == null) {
            return;
        }
        List<Column> columns = jobs.columns(view);
        Map<Integer, Set<Origin>> origins = new HashMap<>();
        for (int at = 0; at < columns.size(); at++) {
            origins.put(
                    columns.get(at).id(),
                    Ancestry.of(plan, at).stream()
                            .map(each -> Origin.of(each.tableId(), each.column()))
                            .collect(Collectors.toSet()));
        }
        Origins.record(catalog.store(), view, origins);
    }

    private static Duration refresh(@Nullable String option, Strategy strategy) {
        if (option == null) {
            return strategy.plan() == null ? RECOMPUTED_REFRESH : INCREMENTAL_REFRESH;
        }
        Duration refresh = Durations.parse(REFRESH, option);
        if (refresh.compareTo(SHORTEST_REFRESH) < 0 || refresh.compareTo(LONGEST_REFRESH) > 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "refresh = '" + option + "' is out of range",
                    "Choose from '100ms' to '7d'.");
        }
        return refresh;
    }

    /** First the views that it reads. */
    private void refresh(ContinuousObject view, Set<Long> done, Cancellation cancellation) {
        if (!done.add(view.id())) {
            return;
        }
        view.reads().stream().flatMap(id -> keeper(id).stream()).forEach(input -> refresh(input, done, cancellation));
        ViewProgress progress = pace.of(view);
        long failures = progress.failures();
        long number = progress.askForRefresh();
        // The job waits for a change of the catalog, and this is one.
        others.run(
                        Session.of(view.principal()),
                        new Command.Sync(requireNonNull(view.schema()), Tier.HOT),
                        cancellation)
                .close();
        await(view, number, failures, cancellation);
    }

    private void await(ContinuousObject view, long refresh, long knownFailures, Cancellation cancellation) {
        Throwable failure;
        try {
            failure = pace.of(view).await(refresh, knownFailures, () -> {
                cancellation.check();
                if (!catalog.store().image().objects().containsKey(view.id())) {
                    throw new StreamhouseException(
                            ErrorCode.TABLE_NOT_FOUND,
                            "The " + view + " has just been dropped",
                            "sys.views lists the others.");
                }
            });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The server is stopping", "Run the statement again once it is back.", e);
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StreamhouseException known) {
                throw new StreamhouseException(known.code(), known.getMessage(), known.hint(), known);
            }
        }
        if (failure != null) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "The job of the " + view + " failed: " + StreamhouseException.describe(failure),
                    "The server's log has more.",
                    failure);
        }
    }

    private @Nullable String reason(ContinuousObject view) {
        Strategy present = pace.of(view).strategy();
        return present == null ? ViewDefinition.of(view).reason() : present.reason();
    }

    private SystemTable listing(Rights rights) {
        Rows rows = new Rows("schema_name, view_name, mode, reason, refresh_ms BIGINT, query");
        for (ContinuousObject view :
                catalog.objects().all(rights.principal().workspace(), Kind.MATERIALIZED_VIEW).stream()
                        .filter(rights::sees)
                        .toList()) {
            ViewDefinition definition = ViewDefinition.of(view);
            String reason = reason(view);
            rows.add(
                    view.schema(),
                    view.name(),
                    reason == null ? "incremental" : "recomputed",
                    reason,
                    definition.refresh().toMillis(),
                    rights.manages(view) ? definition.written() : null);
        }
        return rows.build();
    }

    private static Result lines(List<String> lines) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        lines.forEach(line -> rows.add(new Object[] {line}));
        return Result.of(List.of(new Column(1, "plan", DataType.Primitive.VARCHAR)), rows);
    }
}
