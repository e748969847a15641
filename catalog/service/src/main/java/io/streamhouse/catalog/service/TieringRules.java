package io.streamhouse.catalog.service;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.service.freshness.Lag;
import io.streamhouse.catalog.service.history.Backlog;
import io.streamhouse.catalog.service.history.Timelines;
import io.streamhouse.catalog.service.read.Pins;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.catalog.tiering.TieringWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalog as the tiering service sees it. */
final class TieringRules implements TieringCatalog {
    /** A compaction keeps the cut, and the warm snapshot may become the cold one as it is. In both formats ids rise. */
    private static final Comparator<LakeState> OLDEST_FIRST = Comparator.<LakeState>comparingLong(
                    state -> state.warm().cut().sequence())
            .thenComparingLong(state -> state.warm().id())
            .thenComparing(state ->
                    Optional.ofNullable(state.cold()).map(LakeSnapshot::id).orElse(Long.MIN_VALUE));

    private final CatalogStore store;
    private final Vitals vitals;
    private final Flushes flushes;
    private final Pins pins;
    private final Costs costs;

    TieringRules(CatalogStore store, Vitals vitals, Flushes flushes, Pins pins, Costs costs) {
        this.store = store;
        this.vitals = vitals;
        this.flushes = flushes;
        this.pins = pins;
        this.costs = costs;
    }

    @Override
    public TieringWork awaitWork(long knownUrgency, long waitMillis) {
        store.await(seen -> seen.urgency() != knownUrgency, waitMillis);
        Timelines.age(store);
        store.update(LakeMoves::retireAbandoned);
        Image image = store.image();
        List<TieringWork.Item> items = new ArrayList<>();
        if (!image.globals().tieringPaused()) {
            for (TableRecord each : image.tables().values()) {
                Table table = each.table();
                if (table.state() == Table.State.LIVE) {
                    items.add(item(image, each));
                }
                if (image.holds().tableId() != table.id()) {
                    items.addAll(new Backlog(image, table)
                            .items(vitals.nowMicros(table.sourceId()), flushes.wantedVolumes(image, table)::contains));
                }
            }
        }
        List<LakeTarget> retired = image.lakes().values().stream()
                .filter(lake ->
                        lake.retired() && inUse(image, lake.target().id()).isEmpty())
                .map(LakeRecord::target)
                .toList();
        return new TieringWork(image.urgency(), items, retired);
    }

    private TieringWork.Item item(Image image, TableRecord record) {
        Table table = record.table();
        Cut cut = image.cut(table.sourceId()).cut();
        long now = vitals.nowMicros(table.sourceId());
        return new TieringWork.Item(
                table.name(),
                LakeMoves.written(image, table),
                table.slas(),
                requireNonNull(table.generation()),
                cut.of(table.id()),
                requireNonNull(cut.tables().get(table.id())).voids(),
                Lag.millis(image, record, Tier.WARM, now),
                Lag.millis(image, record, Tier.COLD, now),
                flushes.wanted(image, table),
                null,
                LakeMoves.origin(image, table));
    }

    @Override
    public @Nullable String pointer(long lakeId) {
        // As a decision, so that a swap whose outcome was unknown is settled first.
        return store.decide(edit ->
                        Optional.ofNullable(edit.before().lakes().get(lakeId)).map(LakeRecord::pointer))
                .orElse(null);
    }

    @Override
    public boolean swapPointer(long lakeId, @Nullable String expected, String next) {
        return store.decide(edit -> {
            LakeRecord lake = edit.before().lakes().get(lakeId);
            if (lake == null || lake.retired() || !Objects.equals(lake.pointer(), expected)) {
                return false;
            }
            edit.put(lake.withPointer(next));
            return true;
        });
    }

    @Override
    public List<Long> reportLake(long lakeId, LakeState state) {
        store.update(edit -> {
            LakeRecord lake = edit.before().lakes().get(lakeId);
            if (lake != null && !isPast(lake, state)) {
                edit.put(lake.withState(state, costs.of(lake)));
                if (lake.state() == null) {
                    LakeMoves.arrive(edit, lakeId);
                }
            }
        });
        vitals.recover(lakeId);
        return inUse(store.image(), lakeId);
    }

    /** A tiering job that was frozen speaks of a state whose snapshots and log may have been deleted since. */
    private static boolean isPast(LakeRecord lake, @Nullable LakeState state) {
        return Comparator.nullsFirst(OLDEST_FIRST).compare(lake.state(), state) > 0;
    }

    /** A query that was planned on an earlier image has its pins by now. */
    private List<Long> inUse(Image image, long lakeId) {
        return Stream.concat(Backlog.heldSnapshots(image, lakeId).stream(), pins.snapshots(lakeId).stream())
                .toList();
    }

    @Override
    public void reportFailure(long lakeId, String error) {
        if (store.image().lakes().containsKey(lakeId)) {
            vitals.fail(lakeId, error);
        }
    }

    @Override
    public void reportLogLost(long lakeId, @Nullable LakeState state, long generationId) {
        LakeRecord lake = store.image().lakes().get(lakeId);
        if (lake == null || lake.retired() || isPast(lake, state)) {
            return;
        }
        store.update(edit -> Timelines.lose(edit, generationId));
        store.update(edit -> edit.before().tables().values().stream()
                .filter(each -> each.generationId() == generationId && !each.recopy())
                // A topic may have deleted the messages of its table's rows, so only a user may have it read again.
                .filter(each -> edit.before().sourceOf(each.table()).spec().kind() != SourceKind.KAFKA)
                .forEach(each -> edit.put(each.withRecopy())));
    }

    @Override
    public void reportCost(long lakeId, MaintenanceCost cost) {
        LakeRecord lake = store.image().lakes().get(lakeId);
        if (lake != null) {
            costs.add(lake, cost);
        }
    }

    @Override
    public void reportPurged(long lakeId) {
        store.update(edit -> {
            LakeRecord lake = edit.before().lakes().get(lakeId);
            if (lake != null && lake.retired()) {
                edit.removeLake(lakeId);
            }
        });
        vitals.forget(lakeId);
        costs.forget(lakeId);
    }
}
