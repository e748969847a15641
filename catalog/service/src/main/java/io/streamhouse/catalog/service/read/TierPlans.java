package io.streamhouse.catalog.service.read;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Vitals;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Image;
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

/** Plans the reads of present rows by a session's tier and freshness, and refuses tables that are not ready or too old. */
record TierPlans(Vitals vitals) {
    /** In the order of the tables. Those of one source whose tier is not named stand at one cut. */
    List<ReadPlan> plan(Image image, Rights rights, Session session, List<Names.Resolved> resolved) {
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

    /** At the latest cut, whatever the session's settings. */
    ReadPlan latest(Image image, Rights rights, Session session, Table table) {
        requireReadable(rights, table, Tier.HOT);
        ReadPlan plan = TierChoice.freshest(image, table);
        requireFilled(image, session, plan);
        return plan;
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
}
