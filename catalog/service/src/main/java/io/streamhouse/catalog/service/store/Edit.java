package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.Ending;
import io.streamhouse.catalog.table.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Changes that are stored together or not at all. */
public final class Edit {
    /** One row to store, or to delete if there is no document. */
    record Write(Kind kind, long id, @Nullable Object document) {}

    static final long GLOBALS_ID = 0;

    private final Image before;
    private final List<Write> writes = new ArrayList<>();
    private final Changes<SourceRecord> sources;
    private final Changes<TableRecord> tables;
    private final Changes<LakeRecord> lakes;
    private final Changes<ContinuousObject> objects;
    private final Changes<AccessRecord> accessRecords;
    private final Changes<Timeline> timelines;
    private final Changes<CutRecord> cuts;
    private final Changes<CutHistory> histories;
    private final List<Ending> endings = new ArrayList<>();
    private final Set<Long> carriedOver = new HashSet<>();
    private @Nullable Access access;
    private Globals globals;
    private Holds holds;
    private long urgency;

    Edit(Image before) {
        this.before = before;
        sources = new Changes<>(before.sources());
        tables = new Changes<>(before.tables());
        lakes = new Changes<>(before.lakes());
        objects = new Changes<>(before.objects());
        accessRecords = new Changes<>(before.access().stored());
        access = before.access();
        timelines = new Changes<>(before.timelines());
        cuts = new Changes<>(before.cuts());
        histories = new Changes<>(before.histories());
        globals = before.globals();
        holds = before.holds();
        urgency = before.urgency();
    }

    /** The catalog as it was when the edit began. */
    public Image before() {
        return before;
    }

    public long nextId() {
        globals = new Globals(globals.lastId() + 1, globals.tieringPaused(), globals.restores());
        return globals.lastId();
    }

    public void pauseTiering(boolean paused) {
        globals = new Globals(globals.lastId(), paused, globals.restores());
    }

    public void restores(List<Restore> restores) {
        globals = new Globals(globals.lastId(), globals.tieringPaused(), restores);
    }

    public void hold(Holds next) {
        holds = next;
    }

    /** Wakes the tiering service. */
    public void urgent() {
        urgency++;
    }

    public void put(SourceRecord source) {
        write(sources, Kind.SOURCE, source.id(), source);
    }

    public void put(TableRecord table) {
        write(tables, Kind.TABLE, table.table().id(), table);
    }

    public void put(LakeRecord lake) {
        write(lakes, Kind.LAKE, lake.target().id(), lake);
    }

    public void put(Timeline timeline) {
        if (!timeline.equals(timelines.map.get(timeline.tableId()))) {
            write(timelines, Kind.TIMELINE, timeline.tableId(), timeline);
        }
    }

    /** Changes some of a table's notes, by name. Null removes one. */
    public void note(long tableId, Map<String, @Nullable String> texts) {
        writes.add(new Write(Kind.NOTES, tableId, new NoteChanges(texts)));
    }

    public void removeTimeline(long tableId) {
        write(timelines, Kind.TIMELINE, tableId, null);
    }

    /** Tells history how the generations ended that this edit's cut replaces, in their order. */
    public void ended(List<Ending> more) {
        endings.addAll(more);
    }

    public List<Ending> endings(long tableId) {
        return endings.stream().filter(each -> each.tableId() == tableId).toList();
    }

    /** Tells history that the generation which this edit gives a table has the versions that were current in its last. */
    public void carryOver(long tableId) {
        carriedOver.add(tableId);
    }

    public boolean carriesOver(long tableId) {
        return carriedOver.contains(tableId);
    }

    /** The ids of those that have been stored or removed. */
    public Set<Long> changedTables() {
        return writes.stream()
                .filter(write -> write.kind() == Kind.TABLE)
                .map(Write::id)
                .collect(Collectors.toSet());
    }

    public List<SourceRecord> changedSources() {
        return writes.stream()
                .map(Write::document)
                .filter(SourceRecord.class::isInstance)
                .map(SourceRecord.class::cast)
                .toList();
    }

    public void put(long sourceId, CutRecord next) {
        Map<Long, TablePoint> old = cutOf(sourceId).cut().tables();
        Map<Long, TablePoint> points = next.cut().tables();
        old.keySet().stream()
                .filter(id -> !points.containsKey(id))
                .forEach(id -> writes.add(new Write(Kind.POINT, id, null)));
        points.forEach((id, point) -> {
            if (!point.equals(old.get(id))) {
                writes.add(new Write(Kind.POINT, id, point));
            }
        });
        writes.add(new Write(Kind.CUT, sourceId, next.withPoints(Map.of())));
        cuts.set(sourceId, next);
        histories.set(sourceId, before.history(sourceId).with(next.cut()));
    }

    /** Takes a table out of its source's cut. */
    public void withdraw(Table table) {
        CutRecord cut = cutOf(table.sourceId());
        if (cut.cut().tables().containsKey(table.id())) {
            Map<Long, TablePoint> points = new HashMap<>(cut.cut().tables());
            points.remove(table.id());
            put(table.sourceId(), cut.withPoints(points));
            urgent();
        }
    }

    /** Removes a table, and retires its lake table. */
    public void remove(Table table) {
        withdraw(table);
        write(tables, Kind.TABLE, table.id(), null);
        writes.add(new Write(Kind.NOTES, table.id(), null));
        put(before.lakeOf(table).retire());
    }

    /** Removes a source that has no tables left. */
    public void removeSource(long id) {
        write(sources, Kind.SOURCE, id, null);
        write(cuts, Kind.CUT, id, null);
        histories.set(id, null);
    }

    public void put(ContinuousObject object) {
        write(objects, Kind.OBJECT, object.id(), object);
    }

    public void removeObject(long id) {
        write(objects, Kind.OBJECT, id, null);
    }

    public void put(AccessRecord record) {
        write(accessRecords, Kind.ACCESS, record.id(), record);
        access = null;
    }

    public void remove(AccessRecord record) {
        write(accessRecords, Kind.ACCESS, record.id(), null);
        access = null;
    }

    public void removeLake(long id) {
        write(lakes, Kind.LAKE, id, null);
    }

    private CutRecord cutOf(long sourceId) {
        return cuts.map.getOrDefault(sourceId, CutRecord.NONE);
    }

    private <T> void write(Changes<T> changes, Kind kind, long id, @Nullable T document) {
        changes.set(id, document);
        writes.add(new Write(kind, id, document));
    }

    List<Write> writes() {
        List<Write> all = new ArrayList<>(writes);
        if (!globals.equals(before.globals())) {
            all.add(new Write(Kind.GLOBALS, GLOBALS_ID, globals));
        }
        return all;
    }

    /** The catalog as the edit has made it so far. It shows later changes only in part. */
    public Image after() {
        access = access == null ? new Access(Map.copyOf(accessRecords.result())) : access;
        return new Image(
                globals,
                sources.result(),
                tables.result(),
                lakes.result(),
                objects.result(),
                access,
                timelines.result(),
                cuts.result(),
                histories.result(),
                holds,
                urgency);
    }

    /** A map that is copied when it is first changed. */
    private static final class Changes<T> {
        private Map<Long, T> map;
        private boolean copied;

        Changes(Map<Long, T> map) {
            this.map = map;
        }

        void set(long id, @Nullable T value) {
            if (!copied) {
                map = new HashMap<>(map);
                copied = true;
            }
            map.compute(id, (key, old) -> value);
        }

        Map<Long, T> result() {
            return copied ? Collections.unmodifiableMap(map) : map;
        }
    }
}
