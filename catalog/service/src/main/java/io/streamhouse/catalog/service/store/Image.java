package io.streamhouse.catalog.service.store;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The whole catalog at one moment. Immutable, so readers need no lock.
 *
 * @param timelines by table id
 * @param cuts by source id
 * @param histories recent cuts, by source id; not stored
 * @param urgency changes when the tiering service should look up at once; not stored
 */
public record Image(
        Globals globals,
        Map<Long, SourceRecord> sources,
        Map<Long, TableRecord> tables,
        Map<Long, LakeRecord> lakes,
        Map<Long, ContinuousObject> objects,
        Access access,
        Map<Long, Timeline> timelines,
        Map<Long, CutRecord> cuts,
        Map<Long, CutHistory> histories,
        Holds holds,
        long urgency) {
    public CutRecord cut(long sourceId) {
        return cuts.getOrDefault(sourceId, CutRecord.NONE);
    }

    public CutHistory history(long sourceId) {
        return histories.getOrDefault(sourceId, CutHistory.EMPTY);
    }

    public SourceRecord sourceOf(Table table) {
        return requireNonNull(sources.get(table.sourceId()));
    }

    public LakeRecord lakeOf(Table table) {
        return lake(table.lake().id());
    }

    public LakeRecord lake(long id) {
        return requireNonNull(lakes.get(id));
    }

    public Timeline timeline(long tableId) {
        Timeline timeline = timelines.get(tableId);
        return timeline == null ? Timeline.empty(tableId, null) : timeline;
    }

    public List<TableRecord> tablesOf(long sourceId) {
        return tables.values().stream()
                .filter(each -> each.table().sourceId() == sourceId)
                .toList();
    }

    /** The object whose job alone writes the table. */
    public Optional<ContinuousObject> keeper(long tableId) {
        return objects.values().stream().filter(object -> object.keeps(tableId)).findAny();
    }

    /** In no order. */
    public Stream<Table> tablesIn(String workspace) {
        return tables.values().stream()
                .map(TableRecord::table)
                .filter(table -> sourceOf(table).workspace().equals(workspace));
    }

    public Optional<SourceRecord> source(String workspace, String name) {
        return sources.values().stream()
                .filter(each -> each.goal() != SourceRecord.Goal.DROPPED
                        && each.workspace().equals(workspace)
                        && each.name().equalsIgnoreCase(name))
                .findAny();
    }

    /** Every generation that is read or written, or may be. */
    public Set<Long> generationsInUse() {
        Stream<Long> ofTables = tables.values().stream()
                .flatMap(each -> Stream.of(
                        each.table().state() == Table.State.REFUSED ? 0 : each.generationId(), each.nextGeneration()));
        Stream<Long> ofHistory = timelines.values().stream()
                .flatMap(each -> Stream.concat(
                        each.neededLives(this).stream().map(Timeline.Life::generationId), each.unpublished().stream()));
        return Stream.of(ofTables, ofHistory, Stream.of(holds.generationId()))
                .flatMap(each -> each)
                .collect(Collectors.toSet());
    }
}
