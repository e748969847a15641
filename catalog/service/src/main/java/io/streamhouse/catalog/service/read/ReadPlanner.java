package io.streamhouse.catalog.service.read;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Vitals;
import io.streamhouse.catalog.service.access.Guard;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns a query's table references into read plans. */
public final class ReadPlanner implements ReadCatalog {
    /** A small table that is being copied again is back within this, so its readers need not fail. */
    private static final long COPY_WAIT_MILLIS = 2_000;

    private final CatalogStore store;
    private final Guard guard;
    private final Vitals vitals;
    private final Pins pins;
    private final Moments moments;
    private final SystemTables systemTables;
    private final ComingCuts comingCuts;
    private final TierPlans tiers;

    public ReadPlanner(
            CatalogStore store, Guard guard, Vitals vitals, Pins pins, Moments moments, SystemTables systemTables) {
        this.guard = guard;
        this.moments = moments;
        this.store = store;
        this.vitals = vitals;
        this.pins = pins;
        this.systemTables = systemTables;
        comingCuts = new ComingCuts(store, vitals);
        tiers = new TierPlans(vitals);
    }

    @Override
    public QueryPlan plan(Session session, List<TableReference> references, List<HistoryRequest> histories) {
        return plan(session, references, histories, false);
    }

    @Override
    public QueryPlan planWithPolicies(
            Session session, List<TableReference> references, List<HistoryRequest> histories) {
        return plan(session, references, histories, true);
    }

    private QueryPlan plan(
            Session session, List<TableReference> references, List<HistoryRequest> histories, boolean withPolicies) {
        List<TableReference> all = Stream.concat(
                        references.stream(), histories.stream().map(HistoryRequest::table))
                .toList();
        String moment = session.moment();
        Image held = moment == null ? null : moments.image(session.principal(), moment);
        Image begun = held != null
                ? held
                : store.await(
                        image -> all.stream()
                                .allMatch(each ->
                                        resolve(image, session, each).table().state() != Table.State.COPYING),
                        COPY_WAIT_MILLIS);
        comingCuts.await(
                begun, histories, each -> resolve(begun, session, each.table()).table());
        // History is read at the latest cut, and so must the other tables of its source be.
        Session settings = histories.isEmpty() || session.freshness() == null || session.tier() != null
                ? session
                : session.withTier(Tier.HOT);
        return pins.pin(() -> {
            // Rights are always the present ones, so that no held moment outlasts a grant.
            Rights rights = guard.rights(session.principal());
            Image image = held == null ? rights.image() : held;
            List<Names.Resolved> resolved = all.stream()
                    .map(each -> Names.resolve(image, guard, rights, session, each))
                    .toList();
            admit(rights, resolved, withPolicies);
            return new Pins.Plans(
                    tiers.plan(image, rights, settings, resolved.subList(0, references.size())),
                    IntStream.range(0, histories.size())
                            .mapToObj(index -> history(
                                    image,
                                    rights,
                                    session,
                                    resolved.get(references.size() + index).table(),
                                    histories.get(index)))
                            .toList(),
                    rights);
        });
    }

    private void admit(Rights rights, List<Names.Resolved> resolved, boolean withPolicies) {
        Set<Long> admitted = new HashSet<>();
        for (Names.Resolved each : resolved) {
            Table table = each.table();
            if (admitted.add(table.id())) {
                if (!withPolicies && rights.has(Privilege.SELECT, table)) {
                    guard.requireUnrestricted(rights, table, "read its rows as they are stored");
                }
                guard.admitRead(rights, table);
            }
        }
    }

    private Names.Resolved resolve(Image image, Session session, TableReference reference) {
        return Names.resolve(image, guard, guard.rights(session.principal()), session, reference);
    }

    private HistoryPlan history(Image planned, Rights rights, Session session, Table table, HistoryRequest request) {
        Image image = comingCuts.reaching(planned, rights.image(), table, request);
        ReadPlan present = tiers.latest(image, rights, session, table);
        HistoryPlan plan = HistoryPlanner.plan(image, present, request, vitals.filledMicros(table));
        Integer eventTime = plan.eventTime();
        if (eventTime != null
                && rights.policy(table, plan.schema())
                        .masks()
                        .containsKey(plan.schema().columns().get(eventTime).id())) {
            throw guard.restricted(
                    session.principal(), table, "read its history, whose periods are the masked event time");
        }
        return plan;
    }

    @Override
    public List<Table> tables(Principal principal) {
        return guard.rights(principal).tables().sorted(SystemTables.BY_NAME).toList();
    }

    @Override
    public Table table(Session session, TableReference reference) {
        String moment = session.moment();
        Image image = moment == null ? store.image() : moments.image(session.principal(), moment);
        return resolve(image, session, reference).table();
    }

    @Override
    public Optional<MetricColumns> metricColumns(Table table) {
        return Optional.ofNullable(store.image().tables().get(table.id()))
                .flatMap(record -> MetricColumns.of(record.options()));
    }

    @Override
    public SystemTable systemTable(Principal principal, String name) {
        return systemTables.read(principal, name);
    }

    @Override
    public boolean isAdministrator(Principal principal) {
        return guard.rights(principal).isAdministrator();
    }

    @Override
    public boolean hasShare(Principal principal) {
        return guard.hasShare(principal);
    }

    @Override
    public List<String> systemTableNames() {
        return systemTables.names();
    }

    @Override
    public boolean hasSchema(Principal principal, String name) {
        Rights rights = guard.rights(principal);
        Optional<SourceRecord> source = rights.image().source(principal.workspace(), name);
        if (source.isPresent()) {
            return guard.shows(rights, source.get());
        }
        boolean found = ReadCatalog.super.hasSchema(principal, name);
        if (!found) {
            guard.noteHidden(principal, table -> table.schema().equalsIgnoreCase(name));
        }
        return found;
    }

    @Override
    public StreamhouseException refusal(Principal principal, Table table, StreamhouseException why) {
        return guard.refusal(principal, "read", table.name().toString(), why);
    }
}
