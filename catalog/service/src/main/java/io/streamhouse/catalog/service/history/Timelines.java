package io.streamhouse.catalog.service.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.service.LakeTargets;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SchemaChange;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Keeps every table's timeline in step with the table, and with the passing of time. */
public final class Timelines {
    private Timelines() {}

    /** Completes an edit, so that no way of changing a table can forget its history. */
    public static void follow(Edit edit) {
        edit.changedSources().forEach(HistoryOptions::requireNoEventTime);
        Set<Long> changed = edit.changedTables();
        if (!changed.isEmpty()) {
            Image image = edit.after();
            changed.forEach(id -> follow(edit, image, id));
        }
    }

    private static void follow(Edit edit, Image image, long tableId) {
        TableRecord after = image.tables().get(tableId);
        Timeline timeline = image.timeline(tableId);
        if (after == null) {
            timeline.volumes()
                    .forEach(volume -> edit.put(image.lake(volume.lakeId()).retire()));
            edit.removeTimeline(tableId);
            return;
        }
        TableRecord before = edit.before().tables().getOrDefault(tableId, TableRecord.of(after.table()));
        SourceRecord source = image.sourceOf(after.table());
        List<SchemaChange> changes = SchemaChanges.extend(
                timeline.schemaChanges(),
                before,
                after,
                image.cut(source.id()).cut().timeMicros());
        if (!Objects.equals(
                before.options().get(HistoryOptions.EVENT_TIME), after.options().get(HistoryOptions.EVENT_TIME))) {
            timeline = Timeline.empty(tableId, HistoryOptions.eventTimeId(source, after));
        }
        TimelineEdit next = new TimelineEdit(edit, image, after.table(), timeline.withSchemaChanges(changes));
        next.follow(before, after, HistoryOptions.retention(source, after));
        next.save();
    }

    /** Applies retention and lets go of what has been tiered. Writes only if something is due. */
    public static void age(CatalogStore store) {
        Image seen = store.image();
        if (seen.tables().keySet().stream().anyMatch(id -> !seen.timelines().containsKey(id))) {
            // A catalog of format 1 has tables without one.
            store.update(edit -> edit.before().tables().values().forEach(edit::put));
        }
        store.update(edit -> edit.before().timelines().values().forEach(timeline -> {
            TimelineEdit next = edit(edit, timeline);
            if (next.hasAged()) {
                next.age();
                next.save();
            }
        }));
    }

    /** Makes a gap of a past generation whose changelog cannot be read. */
    public static void lose(Edit edit, long generationId) {
        for (Timeline timeline : edit.before().timelines().values()) {
            for (Timeline.Life life : timeline.neededLives(edit.before())) {
                if (life.generationId() == generationId && life.end() != null) {
                    TimelineEdit next = edit(edit, timeline);
                    next.lose(life);
                    next.save();
                    edit.urgent();
                }
            }
        }
    }

    /** An empty lake table for some of a table's versions. */
    public static LakeTarget newVolume(Edit edit, String workspace, TableName table, LakeLayout layout) {
        return LakeTargets.create(edit, workspace, new TableName(table.schema(), table.table() + "_history"), layout);
    }

    private static TimelineEdit edit(Edit edit, Timeline timeline) {
        Image image = edit.before();
        return new TimelineEdit(
                edit,
                image,
                requireNonNull(image.tables().get(timeline.tableId())).table(),
                timeline);
    }
}
