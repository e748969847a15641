package io.streamhouse.catalog.service.history;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.service.Costs;
import io.streamhouse.catalog.service.Vitals;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** {@code sys.history}, {@code sys.history_gaps}, {@code sys.history_volumes} and {@code sys.schema_changes}. Their names and columns are public surface. */
public final class HistoryTables {
    private HistoryTables() {}

    public static void register(SystemTables tables, Vitals vitals, Costs costs) {
        tables.perTable(
                "history",
                "retention, event_time, kept_from TIMESTAMPTZ, kept_to TIMESTAMPTZ, lake_versions BIGINT, lake_bytes BIGINT, error",
                (sink, image, table) -> summary(sink, image, table, vitals));
        tables.perTable(
                "schema_changes",
                "changed_at TIMESTAMPTZ, change, column_name, old_value, new_value",
                (sink, image, table) -> image.timeline(table.id())
                        .schemaChanges()
                        .forEach(each ->
                                sink.add(each.micros(), each.kind(), each.column(), each.before(), each.after())));
        tables.perTable(
                "history_gaps",
                "gap_from TIMESTAMPTZ, gap_to TIMESTAMPTZ",
                (sink, image, table) ->
                        image.timeline(table.id()).gaps().forEach(gap -> sink.add(gap.fromMicros(), gap.toMicros())));
        tables.perTable(
                "history_volumes",
                "lake, location, versions BIGINT, bytes BIGINT, data_files BIGINT, bytes_written BIGINT, opened_at TIMESTAMPTZ, sealed_at TIMESTAMPTZ",
                (sink, image, table) -> image.timeline(table.id())
                        .volumes()
                        .forEach(volume -> volume(sink, volume, image.lake(volume.lakeId()), costs)));
    }

    private static void summary(SystemTables.Sink sink, Image image, Table table, Vitals vitals) {
        Timeline timeline = image.timeline(table.id());
        Integer eventTimeId = timeline.eventTimeId();
        Generation generation = table.generation();
        Duration retention = timeline.retention();
        long cutMicros = image.cut(table.sourceId()).cut().timeMicros();
        boolean bounded = !timeline.lives().isEmpty() && eventTimeId == null && table.state() == Table.State.LIVE;
        List<LakeSnapshot> snapshots = timeline.volumes().stream()
                .map(volume -> image.lake(volume.lakeId()).snapshot(Tier.WARM))
                .filter(Objects::nonNull)
                .toList();
        sink.add(
                retention == null ? "off" : Durations.format(retention),
                eventTimeId == null || generation == null
                        ? null
                        : generation
                                .schema()
                                .columns()
                                .get(generation.schema().indexOf(eventTimeId))
                                .name(),
                bounded ? (Object) Math.max(vitals.filledMicros(table), timeline.keptFromMicros(cutMicros)) : null,
                bounded ? (Object) cutMicros : null,
                snapshots.stream().mapToLong(LakeSnapshot::rows).sum(),
                snapshots.stream().mapToLong(LakeSnapshot::bytes).sum(),
                timeline.volumes().stream()
                        .map(volume -> vitals.error(volume.lakeId()))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
    }

    private static void volume(SystemTables.Sink sink, Timeline.Volume volume, LakeRecord lake, Costs costs) {
        LakeState state = lake.state();
        if (state != null) {
            sink.add(
                    lake.target().layout().format(),
                    state.location(),
                    state.warm().rows(),
                    state.warm().bytes(),
                    (long) state.warm().dataFiles(),
                    costs.of(lake).stream()
                            .mapToLong(MaintenanceCost::bytesWritten)
                            .sum(),
                    volume.openedMicros(),
                    volume.isOpen() ? null : (Object) volume.sealedMicros());
        }
    }
}
