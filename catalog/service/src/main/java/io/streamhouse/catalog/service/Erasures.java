package io.streamhouse.catalog.service;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.service.history.Timelines;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.CutRecord;
import io.streamhouse.catalog.service.store.Holds;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The catalog's part of ERASE, which replaces a table's hot table, lake table and volumes by copies that lack some keys. Each step
 * leaves the table whole. For one erasure at a time, which ends with {@link #release}.
 */
public final class Erasures {
    private final CatalogStore store;

    Erasures(CatalogStore store) {
        this.store = store;
    }

    /** A generation for the rows that stay. */
    public Generation newGeneration(TableSchema schema) {
        return store.decide(edit -> {
            Generation next = new Generation(edit.nextId(), schema);
            edit.hold(new Holds(next.id(), 0, 0, 0));
            return next;
        });
    }

    /** Fences the source's writer and keeps the next one waiting, so that its latest cut stays the latest. */
    public void holdWriter(long sourceId) {
        store.update(edit -> {
            SourceRecord source = requireNonNull(edit.before().sources().get(sourceId));
            edit.put(source.withGoal(source.goal()));
            edit.hold(new Holds(edit.before().holds().generationId(), sourceId, 0, 0));
        });
    }

    /** Puts a generation that has the rows of {@code from} in its place, with a new lake table, and lets the writer go on. */
    public void replaceGeneration(Table table, TablePoint from, Generation next, long offset, boolean tookRows) {
        store.update(edit -> {
            Image image = edit.before();
            TableRecord record = SourceRules.require(image, table);
            CutRecord cut = image.cut(table.sourceId());
            if (image.holds().sourceId() != table.sourceId()
                    || !from.equals(cut.cut().tables().get(table.id()))) {
                throw overtaken(table);
            }
            Map<Long, TablePoint> points = new HashMap<>(cut.cut().tables());
            points.put(table.id(), new TablePoint(next.id(), offset, List.of()));
            edit.put(table.sourceId(), cut.withPoints(points));
            LakeTarget lake = LakeTargets.create(
                    edit,
                    image.sourceOf(table).workspace(),
                    record.table().name(),
                    LakeMoves.written(image, record.table()).layout());
            edit.put(image.lakeOf(record.table()).retire());
            edit.put(record.live(next, cut.cut().timeMicros())
                    .withSettings(record.options(), record.table().slas(), lake));
            edit.put(image.timeline(table.id())
                    .withErasure(new Timeline.Erasure(
                            from, next.id(), offset, cut.cut().timeMicros(), tookRows)));
            edit.carryOver(table.id());
            edit.hold(Holds.NONE);
            edit.urgent();
        });
    }

    /** An empty lake table for a copy of the volume. The table's history stands still from here on. */
    public LakeTarget newVolume(Table table, LakeTarget old) {
        return store.decide(edit -> {
            LakeTarget next =
                    Timelines.newVolume(edit, edit.before().sourceOf(table).workspace(), table.name(), old.layout());
            edit.hold(new Holds(0, 0, table.id(), next.id()));
            edit.urgent();
            return next;
        });
    }

    /** Puts the copy in the place of a volume, unless that has gone or moved on since. Returns whether it has. */
    public boolean replaceVolume(Table table, LakeTarget old, LakeTarget copy, LakeState state) {
        return store.decide(edit -> {
            Image image = edit.before();
            Timeline timeline = image.timeline(table.id());
            Optional<Timeline.Volume> volume = timeline.volumes().stream()
                    .filter(each -> each.lakeId() == old.id())
                    .findAny();
            if (image.holds().lakeId() != copy.id()
                    || volume.isEmpty()
                    || Timeline.reached(image, volume.get(), Tier.WARM)
                            != state.warm().cut().offset()) {
                return false;
            }
            edit.put(image.lake(copy.id()).withState(state, image.lake(old.id()).costs()));
            edit.put(image.lake(old.id()).retire());
            edit.put(timeline.withLake(volume.get(), copy.id()));
            edit.urgent();
            return true;
        });
    }

    public void release() {
        store.update(edit -> {
            edit.hold(Holds.NONE);
            edit.urgent();
        });
    }

    public static StreamhouseException overtaken(Table table) {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_READY,
                table.name() + " was altered, truncated or copied again while keys were being erased from it",
                "Run the statement again.");
    }
}
