package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Ask;
import io.streamhouse.sql.temporal.Clauses;
import io.streamhouse.sql.temporal.Period;
import io.streamhouse.sql.temporal.TemporalQuery;
import io.streamhouse.sql.temporal.Use;
import io.streamhouse.storage.history.Versioning;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Binds the part of one query that reads history: the tables with a temporal clause, {@code $history} or {@code $changes}. */
final class HistoryBinder {
    /** Reads what a plan names, and holds it until the query ends. */
    interface Loader {
        Relation.Scan rows(ReadPlan plan) throws IOException, SQLException;

        Relation.Scan volume(HistoryPlan plan, HistoryPlan.Volume volume) throws IOException;

        TailTable replaced(ReadPlan.Tail changes, Versioning versioning) throws SQLException;
    }

    private final ReadCatalog catalog;
    private final Database database;
    private final Session session;
    private final QueryTree tree;
    private final String text;
    private final @Nullable TemporalQuery temporal;
    private @Nullable QueryClock clock;
    private final List<TableReference> current = new ArrayList<>();

    /** By the name of the view that answers each. */
    private final Map<TableReference, Ask> asks = new LinkedHashMap<>();

    HistoryBinder(
            ReadCatalog catalog, Database database, Session session, Clauses clauses, QueryTree tree, Worker worker)
            throws SQLException {
        this.catalog = catalog;
        this.database = database;
        this.session = session;
        this.tree = tree;
        this.text = clauses.written();
        this.temporal = clauses.isEmpty() ? null : new TemporalQuery(clauses, tree.root(), tree::isTable);
        for (TableReference written : new LinkedHashSet<>(temporal == null ? tree.tables() : temporal.current())) {
            Ask.Suffix suffix = suffixOf(catalog, session, written);
            if (suffix == Ask.Suffix.NONE) {
                current.add(written);
            } else {
                asks.put(written, new Ask(suffix.strip(written), suffix, Period.Kind.ALL, List.of()));
            }
        }
        if (temporal != null) {
            Map<Period, List<Long>> times = Times.of(temporal.uses(), database, worker);
            for (Use use : temporal.uses()) {
                Ask.Suffix suffix = suffixOf(catalog, session, use.table());
                asks.put(
                        use.view(),
                        new Ask(
                                suffix.strip(use.table()),
                                suffix,
                                use.period().kind(),
                                requireNonNull(times.get(use.period()))));
            }
        }
        asks.values().stream().map(Ask::table).distinct().forEach(this::requireHistory);
    }

    /** The tables of which the query reads the current rows, each once. */
    List<TableReference> current() {
        return current;
    }

    List<HistoryRequest> requests() {
        return asks.values().stream().map(Ask::request).toList();
    }

    /**
     * The plans for {@link #requests}, with those of joined tables made again once their cuts have reached the query's other cuts,
     * or else the clock. Rows at a past time are the same at any later cut, so the query stays whole.
     */
    List<HistoryPlan> caughtUp(QueryPlan planned, Resources resources) {
        long newest = LongStream.concat(
                        planned.tables().stream().mapToLong(ReadPlan::asOfMicros),
                        planned.histories().stream().mapToLong(HistoryPlan::asOfMicros))
                .max()
                .orElse(0);
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        if (QueryClock.isReadBy(text)) {
            // A time that comes from now() would otherwise be ahead of every cut again.
            clock = new QueryClock(now);
            newest = Math.max(newest, now);
        }
        List<HistoryPlan> plans = new ArrayList<>();
        for (Ask ask : asks.values()) {
            HistoryPlan plan = planned.histories().get(plans.size());
            if (ask.isJoined() && plan.eventTime() == null) {
                await(ask.table(), plan.asOfMicros() < newest ? newest : now);
                QueryPlan later = catalog.planWithPolicies(session, List.of(), List.of(ask.request()));
                resources.add(later);
                plan = later.histories().get(0);
            }
            plans.add(plan);
        }
        return plans;
    }

    /** Adds a view for each request, and the query's text over them. */
    void bind(
            List<HistoryPlan> plans, BiFunction<Table, TableSchema, Policy> policies, Loader loader, Bindings bindings)
            throws IOException, SQLException {
        Map<TableReference, TemporalQuery.Joined> joined = new HashMap<>();
        Iterator<HistoryPlan> next = plans.iterator();
        for (Map.Entry<TableReference, Ask> view : asks.entrySet()) {
            HistoryPlan plan = next.next();
            bindings.add(
                    view.getKey(),
                    plan.table().name(),
                    versions(plan, view.getValue(), policies.apply(plan.table(), plan.schema()), loader));
            bindings.drawsOn(plan.stretches().isEmpty() ? Tier.COLD : Tier.HOT, plan.asOfMicros());
            if (view.getValue().isJoined()) {
                joined.put(
                        view.getKey(),
                        new TemporalQuery.Joined(plan, view.getValue().showsPeriod()));
            }
        }
        if (temporal != null) {
            Set<TableReference> bound = new HashSet<>(current);
            bound.addAll(asks.keySet());
            List<String> texts = temporal.rewrite(joined);
            for (String text : texts) {
                // Pieces of the user's text have moved, so what runs passes the allow-lists once more.
                QueryTree.parse(database, new Statement.Query(text, 1, 1)).requireOnly(bound);
            }
            bindings.runsAs(texts, clock);
        }
    }

    private Versions versions(HistoryPlan plan, Ask ask, Policy policy, Loader loader)
            throws IOException, SQLException {
        boolean keyMasked = policy.masksKeyOf(plan.schema());
        if (keyMasked && (ask.isJoined() || ask.suffix() == Ask.Suffix.CHANGES)) {
            throw Binder.masked(
                    catalog, session, plan.table(), "there is no key by which to follow a row through time");
        }
        List<Relation.Scan> volumes = new ArrayList<>();
        for (HistoryPlan.Volume volume : plan.volumes()) {
            volumes.add(loader.volume(plan, volume));
        }
        List<Versions.Loaded> stretches = new ArrayList<>();
        for (Stretch stretch : plan.stretches()) {
            ReadPlan.Tail changes = stretch.changes();
            Versioning versioning = new Versioning(
                    stretch.startMicros(),
                    Versions.eventTimeIn(plan, changes.generation().schema()));
            stretches.add(new Versions.Loaded(
                    stretch,
                    changes.from() < changes.to().offset() ? loader.replaced(changes, versioning) : null,
                    stretch.rows() == null ? null : loader.rows(stretch.rows())));
        }
        return new Versions(
                plan,
                ask,
                policy,
                volumes,
                stretches,
                new Pruning(database, plan, keyMasked ? null : KeyLookup.wantedKey(tree, plan.schema())));
    }

    private void await(TableReference table, long micros) {
        try {
            catalog.planWithPolicies(session, List.of(), List.of(HistoryRequest.asOf(table, micros)))
                    .close();
        } catch (StreamhouseException e) {
            // The join itself says so, if it needs a time that has not come.
            if (e.code() != ErrorCode.TIME_NOT_KEPT) {
                throw e;
            }
        }
    }

    /** A table's own name wins over a suffix. */
    static Ask.Suffix suffixOf(ReadCatalog catalog, Session session, TableReference written) {
        Ask.Suffix suffix = Ask.Suffix.of(written);
        if (suffix == Ask.Suffix.NONE) {
            return suffix;
        }
        try {
            catalog.table(session, written);
            return Ask.Suffix.NONE;
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.TABLE_NOT_FOUND) {
                throw e;
            }
            return suffix;
        }
    }

    private void requireHistory(TableReference table) {
        if (Binder.isSystem(session, table)
                || !catalog.table(session, table).name().table().equalsIgnoreCase(table.table())) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    Failures.shown(table.toString()) + " has no history",
                    "System tables and single tiers have only their present rows. Name a table without a tier,"
                            + " and give FOR SYSTEM_TIME to the tables that need it.");
        }
    }
}
