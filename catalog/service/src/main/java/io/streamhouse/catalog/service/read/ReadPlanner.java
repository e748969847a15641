package io.streamhouse.catalog.service.read;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.ingest.Progress;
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
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a query's table references into read plans. */
public final class ReadPlanner implements ReadCatalog {
    /** A small table that is being copied again is back within this, so its readers need not fail. */
    private static final long COPY_WAIT_MILLIS = 2_000;
    /** A time that is no further ahead of the source's clock than this is waited for. */
    private static final long NEAR_MICROS = TimeUnit.SECONDS.toMicros(2);
    /** Several times the longest pause between the cuts of an idle source. */
    private static final Duration CUT_WAIT = Duration.ofSeconds(10);

    private final CatalogStore store;
    private final Guard guard;
    private final Vitals vitals;
    private final Pins pins;
    private final Moments moments;
    private final SystemTables systemTables;

    public ReadPlanner(
            CatalogStore store, Guard guard, Vitals vitals, Pins pins, Moments moments, SystemTables systemTables) {
        this.guard = guard;
        this.moments = moments;
        this.store = store;
        this.vitals = vitals;
        this.pins = pins;
        this.systemTables = systemTables;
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
        awaitCuts(begun, session, histories);
        // History is read at the latest cut, and so must the other tables of its source be.
        Session settings = histories.isEmpty() || session.freshness() == null || session.tier() != null
                ? session
                : session.withTier(Tier.HOT);
        return pins.pin(() -> {
            // Rights are always the present ones, so that no held moment outlasts a grant.
            Rights rights = guard.rights(session.principal());
            Image image = held == null ? rights.image() : held;
            all.stream()
                    .map(each -> resolve(image, session, each).table())
                    .distinct()
                    .forEach(table -> {
                        if (!withPolicies && rights.has(Privilege.SELECT, table)) {
                            guard.requireUnrestricted(rights, table, "read its rows as they are stored");
                        }
                        guard.admitRead(rights, table);
                    });
            return new Pins.Plans(
                    plan(image, rights, settings, references),
                    histories.stream()
                            .map(each -> history(image, rights, session, each))
                            .toList(),
                    rights);
        });
    }

    private Names.Resolved resolve(Image image, Session session, TableReference reference) {
        return Names.resolve(image, guard, guard.rights(session.principal()), session, reference);
    }

    private void awaitCuts(Image begun, Session session, List<HistoryRequest> histories) {
        Map<Long, Long> wanted = new HashMap<>();
        for (HistoryRequest request : histories) {
            Table table = resolve(begun, session, request.table()).table();
            dueMicros(begun, table, request).ifPresent(micros -> wanted.merge(table.sourceId(), micros, Math::max));
        }
        store.await(
                image -> wanted.entrySet().stream().noneMatch(each -> isComing(image, each.getKey(), each.getValue())),
                CUT_WAIT.toMillis());
    }

    /** The time that the request reaches to, if that has passed and the image's cut has not reached it. */
    private Optional<Long> dueMicros(Image image, Table table, HistoryRequest request) {
        return Optional.ofNullable(request.toMicros() == null ? request.fromMicros() : request.toMicros())
                .filter(micros -> image.timeline(table.id()).eventTimeId() == null
                        && micros > image.cut(table.sourceId()).cut().timeMicros()
                        && micros <= vitals.nowMicros(table.sourceId()) + NEAR_MICROS);
    }

    private boolean isComing(Image image, long sourceId, long micros) {
        SourceRecord source = image.sources().get(sourceId);
        return source != null
                && source.goal() == SourceRecord.Goal.RUNNING
                && vitals.lastingError(sourceId, CUT_WAIT) == null
                && image.cut(sourceId).cut().timeMicros() < micros;
    }

    private HistoryPlan history(Image planned, Rights rights, Session session, HistoryRequest request) {
        Table table = resolve(planned, session, request.table()).table();
        // A moment's cut is a little older than the moment. The rows at a time between the two are the same at any
        // later cut.
        TableRecord latest = rights.image().tables().get(table.id());
        Image image = dueMicros(planned, table, request).isPresent()
                        && latest != null
                        && latest.table().equals(table)
                ? rights.image()
                : planned;
        requireReadable(rights, table, Tier.HOT);
        ReadPlan present = TierChoice.freshest(image, table);
        requireFilled(image, session, present);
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

    private List<ReadPlan> plan(Image image, Rights rights, Session session, List<TableReference> references) {
        List<Names.Resolved> resolved =
                references.stream().map(each -> resolve(image, session, each)).toList();
        resolved.forEach(each -> requireReadable(rights, each.table(), tierOf(session, each)));

        Map<Long, ReadPlan> atCuts = new HashMap<>();
        resolved.stream()
                .filter(each -> tierOf(session, each) == Tier.HOT)
                .map(Names.Resolved::table)
                .collect(Collectors.groupingBy(Table::sourceId))
                .values()
                .forEach(tables -> atOneCut(image, session, tables)
                        .forEach(plan -> atCuts.put(plan.table().id(), plan)));
        List<ReadPlan> plans = resolved.stream()
                .map(each -> tierOf(session, each) == Tier.HOT
                        ? requireNonNull(atCuts.get(each.table().id()))
                        : ofTier(image, session, each.table(), tierOf(session, each)))
                .toList();
        for (ReadPlan plan : plans) {
            requireFilled(image, session, plan);
            requireFreshView(session, plan.table());
        }
        return plans;
    }

    private static Tier tierOf(Session session, Names.Resolved resolved) {
        return resolved.suffix() != null ? resolved.suffix() : Objects.requireNonNullElse(session.tier(), Tier.HOT);
    }

    /** The cause may quote a row, and the copy's progress counts them. */
    private void requireReadable(Rights rights, Table table, Tier tier) {
        if (table.state() == Table.State.REFUSED) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_REFUSED,
                    table.name() + " is not replicated" + (rights.isRestricted(table) ? "" : ": " + table.error()),
                    "Once that is mended the table is copied by itself, or with RESYNC TABLE. The other tables are not affected.");
        }
        if (table.state() == Table.State.COPYING && tier == Tier.HOT) {
            Progress.Copy copy = vitals.progress(table.sourceId()).copies().get(table.id());
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_READY,
                    table.name() + " is being copied"
                            + (copy == null || rights.isRestricted(table)
                                    ? ""
                                    : " (" + copy.copiedRows() + " rows so far)"),
                    "SYNC on its source waits for the copy.");
        }
    }

    /** A materialized view is empty at first, and stays so in a held moment or a lake snapshot of that time. */
    private void requireFilled(Image image, Session session, ReadPlan plan) {
        Table table = plan.table();
        long wholeMicros = vitals.wholeMicros(table);
        boolean filled = wholeMicros == Long.MAX_VALUE
                || (wholeMicros != Long.MIN_VALUE && plan.asOfMicros() >= vitals.filledMicros(table));
        if (filled
                || image.keeper(table.id())
                        .filter(keeper -> keeper.id() == session.principal().job())
                        .isPresent()) {
            return;
        }
        if (wholeMicros != Long.MIN_VALUE && plan.tier() != Tier.HOT) {
            throw noTier(image, table, plan.tier());
        }
        throw new StreamhouseException(
                ErrorCode.TABLE_NOT_READY,
                table.name() + " is being filled",
                "REFRESH MATERIALIZED VIEW waits for that, and sys.jobs shows whether its job is failing.");
    }

    /** A materialized view is behind by more than its own cuts show. */
    private void requireFreshView(Session session, Table table) {
        Duration bound = session.freshness();
        if (bound == null) {
            return;
        }
        long wholeMicros = vitals.wholeMicros(table);
        if (wholeMicros < oldestAllowedMicros(table, bound)) {
            throw tooOld(table, Tier.HOT, wholeMicros, bound, "sys.jobs shows whether its job is failing.");
        }
    }

    private List<ReadPlan> atOneCut(Image image, Session session, List<Table> tables) {
        TierChoice choice = new TierChoice(image, tables);
        Duration bound = session.freshness();
        if (bound == null) {
            return choice.freshest();
        }
        Table first = tables.get(0);
        long oldest = oldestAllowedMicros(first, bound);
        // A view has used some of the bound already.
        boolean hasView = tables.stream().anyMatch(table -> vitals.wholeMicros(table) != Long.MAX_VALUE);
        Optional<List<ReadPlan>> plans = session.tier() == Tier.HOT || hasView
                ? Optional.of(choice.freshest()).filter(freshest -> choice.latestMicros() >= oldest)
                : choice.cheapest(Math.max(
                        oldest,
                        Math.min(choice.latestMicros(), session.seen().getOrDefault(first.sourceId(), oldest))));
        return plans.orElseThrow(() -> tooOld(
                first,
                Tier.HOT,
                choice.latestMicros(),
                bound,
                "sys.sources shows whether its source is paused or failing."));
    }

    private ReadPlan ofTier(Image image, Session session, Table table, Tier tier) {
        LakeSnapshot snapshot = image.lakeOf(table).snapshot(tier);
        if (snapshot == null) {
            throw noTier(image, table, tier);
        }
        long asOf = image.history(table.sourceId()).unchangedUntilMicros(table.id(), snapshot.cut());
        Duration bound = session.freshness();
        if (bound != null && asOf < oldestAllowedMicros(table, bound)) {
            throw tooOld(table, tier, asOf, bound, "Do not name a tier, and a fresh enough one is chosen.");
        }
        return TierChoice.lakeOnly(table, tier, snapshot, asOf);
    }

    private static StreamhouseException noTier(Image image, Table table, Tier tier) {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_READY,
                table.name() + " has no " + tier.sql() + " tier yet",
                "SYNC " + image.sourceOf(table).name() + " TO " + tier + " makes it at once.");
    }

    private long oldestAllowedMicros(Table table, Duration bound) {
        return vitals.nowMicros(table.sourceId()) - TimeUnit.MILLISECONDS.toMicros(bound.toMillis());
    }

    private StreamhouseException tooOld(Table table, Tier tier, long asOfMicros, Duration bound, String hint) {
        long lagMillis = TimeUnit.MICROSECONDS.toMillis(vitals.nowMicros(table.sourceId()) - asOfMicros);
        return new StreamhouseException(
                ErrorCode.FRESHNESS_NOT_MET,
                "The " + tier.sql() + " tier of " + table.name() + " is " + lagMillis
                        + " ms behind its source, and the bound is " + Durations.format(bound),
                hint);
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
