package io.streamhouse.catalog.service.read;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.store.CutHistory;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Picks the one cut at which a query reads the live tables of one source, and the tiers that it reads them from. */
public final class TierChoice {
    private final Image image;
    private final List<Table> tables;
    private final Cut latest;
    private final CutHistory history;

    /** All the tables must be live, and of one source. */
    TierChoice(Image image, List<Table> tables) {
        this.image = image;
        this.tables = tables;
        latest = image.cut(tables.get(0).sourceId()).cut();
        history = image.history(tables.get(0).sourceId());
    }

    /** One live table with all tiers as one, at its source's latest cut. */
    public static ReadPlan freshest(Image image, Table table) {
        return new TierChoice(image, List.of(table)).freshest().get(0);
    }

    long latestMicros() {
        return latest.timeMicros();
    }

    /** All tiers as one, at the latest cut. */
    List<ReadPlan> freshest() {
        return withTails(latest);
    }

    /** The cheapest plans at a cut no older than the given time, if there is such a cut. */
    Optional<List<ReadPlan>> cheapest(long oldestMicros) {
        List<Cut> allowed = history.cuts().stream()
                .filter(cut -> cut.timeMicros() >= oldestMicros && hasPresentSchemas(cut))
                .toList();
        for (Tier tier : List.of(Tier.COLD, Tier.WARM)) {
            for (int index = allowed.size() - 1; index >= 0; index--) {
                Cut cut = allowed.get(index);
                if (tables.stream().allMatch(table -> holds(table, tier, cut))) {
                    return Optional.of(tables.stream()
                            .map(table ->
                                    lakeOnly(table, tier, requireNonNull(snapshot(table, tier)), cut.timeMicros()))
                            .toList());
                }
            }
        }
        // The lake tables stand at different cuts, or are too old: the earliest cut that none is past needs the least
        // tail.
        return allowed.stream()
                .filter(cut -> tables.stream()
                        .allMatch(
                                table -> tailStart(table) <= pointAt(cut, table).offset()))
                .findFirst()
                .map(this::withTails);
    }

    static ReadPlan lakeOnly(Table table, Tier tier, LakeSnapshot snapshot, long asOfMicros) {
        return new ReadPlan(table, snapshot.schema(), tier, snapshot, null, asOfMicros);
    }

    private boolean hasPresentSchemas(Cut cut) {
        return tables.stream().allMatch(table -> {
            TablePoint point = cut.tables().get(table.id());
            TablePoint present = pointAt(latest, table);
            return point != null
                    && point.generation() == present.generation()
                    && point.revision() == present.revision();
        });
    }

    private boolean holds(Table table, Tier tier, Cut cut) {
        LakeSnapshot snapshot = snapshot(table, tier);
        return snapshot != null && snapshot.cut().reaches(pointAt(cut, table));
    }

    private List<ReadPlan> withTails(Cut cut) {
        return tables.stream()
                .map(table -> {
                    Generation generation = requireNonNull(table.generation());
                    ReadPlan.Tail tail =
                            new ReadPlan.Tail(generation, tailStart(table), pointAt(cut, table), cut.position());
                    return new ReadPlan(
                            table, generation.schema(), Tier.HOT, snapshot(table, Tier.WARM), tail, cut.timeMicros());
                })
                .toList();
    }

    private long tailStart(Table table) {
        LakeSnapshot snapshot = snapshot(table, Tier.WARM);
        return snapshot == null ? 0 : snapshot.cut().offset();
    }

    /** A snapshot of an earlier generation is of no use. */
    private @Nullable LakeSnapshot snapshot(Table table, Tier tier) {
        LakeSnapshot snapshot = image.lakeOf(table).snapshot(tier);
        return snapshot != null
                        && snapshot.cut().generation()
                                == requireNonNull(table.generation()).id()
                ? snapshot
                : null;
    }

    private static TablePoint pointAt(Cut cut, Table table) {
        return requireNonNull(cut.tables().get(table.id()));
    }
}
