package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.live.Inputs;
import io.streamhouse.sql.temporal.Clauses;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.hot.HotStore;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the tables that a query names into relations, through one call to the catalog. */
final class Binder {
    /** What an engine that reads a table's files itself still needs. */
    enum Part {
        /** The rows that are in no file. */
        TAIL,
        /** The file and the number of each row that the tail replaces. */
        REPLACED
    }

    private final ReadCatalog catalog;
    private final HotStore hot;
    private final LakeAccess lake;
    private final Tails tails;
    private final Mirrors mirrors;
    private final Requests requests;
    private final Database database;

    Binder(SqlService.Storage storage, Database database, Tails tails, Mirrors mirrors, Requests requests) {
        this.mirrors = mirrors;
        this.catalog = storage.catalog();
        this.hot = storage.hot();
        this.lake = new LakeAccess(storage.lake(), storage.files(), hot);
        this.tails = tails;
        this.requests = requests;
        this.database = database;
    }

    static boolean isSystem(Session session, TableReference reference) {
        return ReadCatalog.SYSTEM_SCHEMA.equalsIgnoreCase(
                reference.schema() == null ? session.schema() : reference.schema());
    }

    static StreamhouseException masked(ReadCatalog catalog, Session session, Table table, String so) {
        return catalog.refusal(
                session.principal(),
                table,
                new StreamhouseException(
                        ErrorCode.PERMISSION_DENIED,
                        table.name() + " is masked for you, so " + so,
                        "sys.policies and sys.classifications show which columns are."));
    }

    /** Works out the times that the query asks for, on its worker. */
    HistoryBinder history(Session session, Clauses clauses, QueryTree tree, Worker worker) throws SQLException {
        return new HistoryBinder(catalog, database, session, clauses, tree, worker);
    }

    /**
     * The plans, files and tails stay until the resources are closed.
     *
     * @param catchUp whether to wait for the histories of point-in-time joins to reach the other tables' cuts
     */
    Bindings bind(
            Session session,
            QueryTree tree,
            HistoryBinder history,
            boolean catchUp,
            Resources resources,
            Cancellation cancellation)
            throws IOException, SQLException {
        Bindings bindings = new Bindings(tree.commonTables());
        List<TableReference> planned = new ArrayList<>();
        List<Policy> policies = new ArrayList<>();
        for (TableReference reference : history.current()) {
            if (isSystem(session, reference)) {
                TableName name = new TableName(ReadCatalog.SYSTEM_SCHEMA, SqlText.fold(reference.table()));
                SystemTable table = requests.systemTable(catalog, session.principal(), name.table());
                String line =
                        name + ": system table, " + Relation.count(table.rows().size(), "row");
                bindings.add(reference, name, new Relation.Rows(table.columns(), table.rows(), List.of(line)));
            } else {
                planned.add(reference);
            }
        }
        if (!planned.isEmpty() || !history.requests().isEmpty()) {
            QueryPlan plans = catalog.planWithPolicies(
                    session, planned.stream().map(TableReference::withoutKeyed).toList(), history.requests());
            resources.add(plans);
            for (int index = 0; index < planned.size(); index++) {
                ReadPlan plan = plans.tables().get(index);
                Policy policy = plans.policy(plan.table(), plan.schema());
                policies.add(policy);
                if (planned.get(index).table().endsWith(TableReference.KEYED)
                        && !plan.schema().isStream()
                        && !policy.masks().isEmpty()) {
                    throw masked(
                            catalog,
                            session,
                            plan.table(),
                            "its made-up key, which is a digest of the values, is hidden");
                }
                if (planned.get(index).table().endsWith(TableReference.KEYED)
                        || (plan.schema().isStream()
                                && tree.namesColumn(TableSchema.STREAM_ID, TableSchema.STREAM_ENTRY))) {
                    plan = plan.withKeyShown();
                }
                Relation.Rows found = policy.masksKeyOf(plan.schema()) ? null : lookUp(tree, plan);
                if (found != null && history.requests().isEmpty() && !policy.restricts()) {
                    bindings.answerWith(PlainSelection.of(tree, plan.schema(), found.rows()));
                }
                bindings.add(
                        planned.get(index),
                        plan.table().name(),
                        Restricted.of(
                                found == null ? rows(session, plan, resources, cancellation) : found,
                                plan,
                                policy,
                                tree));
                bindings.drawsOn(plan);
            }
            history.bind(
                    catchUp ? history.caughtUp(plans, resources) : plans.histories(),
                    plans::policy,
                    loader(resources, cancellation),
                    bindings);
        }
        // System tables and the kept history both move with the clock.
        if (planned.size() == history.current().size() && history.requests().isEmpty()) {
            bindings.dependsOn(() -> LiveSql.readsClock(tree)
                    ? null
                    : new Inputs(
                            planned.stream().map(TableReference::withoutKeyed).toList(), bindings.plans(), policies));
        }
        return bindings;
    }

    Bindings bind(Session session, TableReference table, Part part, Resources resources, Cancellation cancellation)
            throws IOException, SQLException {
        QueryPlan plans = catalog.plan(session, List.of(table));
        resources.add(plans);
        ReadPlan plan = plans.tables().get(0);
        TailTable changes = tail(plan, resources, cancellation);
        Relation.Scan scan = new Relation.Scan(plan, null, List.of(), changes);
        if (part == Part.REPLACED && scan.skipsVersions()) {
            LakeAccess.Opened opened = lake.open(plan, resources);
            if (!opened.plan().equals(plan)) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The lake table of " + plan.table().name() + " cannot be read",
                        "See the server's log for the cause.");
            }
            scan = new Relation.Scan(plan, opened.files(), opened.paths(), changes);
        }
        Bindings bindings = new Bindings(Set.of());
        bindings.add(table, plan.table().name(), part == Part.TAIL ? scan : new Relation.Replaced(scan));
        return bindings;
    }

    private Relation rows(Session session, ReadPlan plan, Resources resources, Cancellation cancellation)
            throws IOException, SQLException {
        Mirror mirror = mirrors.find(plan, held -> latest(session, plan.table().name(), held), resources);
        return mirror == null
                ? scan(plan, resources, cancellation)
                : new Mirrored(plan, mirror, held -> scan(plan, held, cancellation), resources);
    }

    private Relation.Scan latest(Session session, TableName name, Resources resources)
            throws IOException, SQLException {
        QueryPlan plans = catalog.planWithPolicies(
                Session.of(session.principal()), List.of(new TableReference(name.schema(), name.table())), List.of());
        resources.add(plans);
        return scan(plans.tables().get(0), resources, new Cancellation());
    }

    private Relation.@Nullable Rows lookUp(QueryTree tree, ReadPlan plan) {
        ReadPlan.Tail tail = plan.tail();
        @Nullable Object[] key = KeyLookup.wantedKey(tree, plan.schema());
        if (tail == null || key == null) {
            return null;
        }
        return KeyLookup.atCut(hot.table(tail.generation()), tail, key)
                .map(rows -> new Relation.Rows(
                        plan.schema().columns(),
                        rows,
                        List.of(
                                Relation.heading(plan),
                                "  key lookup: " + Relation.count(rows.size(), "row") + ", no files")))
                .orElse(null);
    }

    private HistoryBinder.Loader loader(Resources resources, Cancellation cancellation) {
        return new HistoryBinder.Loader() {
            @Override
            public Relation.Scan rows(ReadPlan plan) throws IOException, SQLException {
                return scan(plan, resources, cancellation);
            }

            @Override
            public Relation.Scan volume(HistoryPlan plan, HistoryPlan.Volume volume) throws IOException {
                ReadPlan files = new ReadPlan(
                        plan.table(),
                        volume.snapshot().schema(),
                        Tier.COLD,
                        volume.snapshot(),
                        null,
                        plan.asOfMicros());
                LakeAccess.Opened opened = lake.open(volume.target(), files, resources);
                return new Relation.Scan(files, opened.files(), opened.paths(), null);
            }

            @Override
            public TailTable replaced(ReadPlan.Tail changes, Versioning versioning) throws SQLException {
                return tails.load(changes, versioning, resources, cancellation);
            }
        };
    }

    private Relation.Scan scan(ReadPlan plan, Resources resources, Cancellation cancellation)
            throws IOException, SQLException {
        LakeAccess.Opened opened = lake.open(plan, resources);
        return new Relation.Scan(
                opened.plan(), opened.files(), opened.paths(), tail(opened.plan(), resources, cancellation));
    }

    private @Nullable TailTable tail(ReadPlan plan, Resources resources, Cancellation cancellation)
            throws SQLException {
        ReadPlan.Tail tail = plan.tail();
        if (tail != null && tail.from() < tail.to().offset()) {
            return tails.load(tail, null, resources, cancellation);
        }
        if (tail != null) {
            tails.passed(tail.generation().id(), tail.from());
        }
        return null;
    }
}
