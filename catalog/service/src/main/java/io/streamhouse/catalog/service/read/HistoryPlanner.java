package io.streamhouse.catalog.service.read;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.history.KeptTimes;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.history.Backlog;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.ArrayList;
import java.util.List;

/** Plans the reading of a live table's versions at its source's latest cut. */
final class HistoryPlanner {
    private HistoryPlanner() {}

    /** {@code present} is the plan of the table's rows at that cut. No time before {@code filledMicros} is kept. */
    static HistoryPlan plan(Image image, ReadPlan present, HistoryRequest request, long filledMicros) {
        Table table = present.table();
        Timeline timeline = image.timeline(table.id());
        if (timeline.lives().isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.TIME_NOT_KEPT,
                    table.name() + " keeps no history",
                    "ALTER TABLE " + table.name() + " SET (history = '90d') keeps it from then on.");
        }
        Integer eventTimeId = timeline.eventTimeId();
        KeptTimes kept = eventTimeId != null ? KeptTimes.ANY : kept(timeline, filledMicros, present.asOfMicros());
        Long from = request.fromMicros();
        Long to = request.toMicros();
        if (from != null || to != null) {
            kept.require(
                    table.name(), requireNonNull(from == null ? to : from), requireNonNull(to == null ? from : to));
        }
        // Commit times say nothing about event times.
        long first = eventTimeId != null || from == null ? kept.fromMicros() : from;
        long last = eventTimeId != null || to == null ? Long.MAX_VALUE : to;

        Backlog backlog = new Backlog(image, table);
        List<HistoryPlan.Volume> volumes = new ArrayList<>();
        List<Stretch> stretches = new ArrayList<>();
        for (Timeline.Volume volume : timeline.volumes()) {
            if (eventTimeId != null && !stretches.isEmpty()) {
                // Volumes are written independently, and one that is ahead would put a correction before what it
                // corrects.
                backlog.pieces(volume, volume.fromMark()).forEach(piece -> stretches.add(piece.stretch()));
                continue;
            }
            LakeRecord lake = image.lake(volume.lakeId());
            LakeSnapshot snapshot = lake.snapshot(Tier.WARM);
            if (snapshot != null
                    && snapshot.rows() > 0
                    && Math.min(volume.sealedMicros(), snapshot.cut().timeMicros() + 1) >= first) {
                volumes.add(new HistoryPlan.Volume(lake.target(), snapshot));
            }
            backlog.pieces(volume).forEach(piece -> stretches.add(piece.stretch()));
        }
        addPresent(stretches, present, timeline.lives().get(timeline.lives().size() - 1));
        stretches.removeIf(stretch ->
                stretch.startMicros() > last || (stretch.endMicros() != null && stretch.endMicros() < first));
        return new HistoryPlan(
                table,
                present.schema(),
                eventTimeId == null ? null : present.schema().indexOf(eventTimeId),
                kept,
                volumes,
                stretches,
                present.asOfMicros(),
                timeline.lineage());
    }

    private static void addPresent(List<Stretch> stretches, ReadPlan present, Timeline.Life life) {
        ReadPlan.Tail tail = requireNonNull(present.tail());
        long from = tail.to().offset();
        if (!stretches.isEmpty()
                && stretches.get(stretches.size() - 1).changes().to().equals(tail.to())) {
            from = stretches.remove(stretches.size() - 1).changes().from();
        }
        stretches.add(new Stretch(
                new ReadPlan.Tail(tail.generation(), from, tail.to(), tail.position()),
                present,
                life.startMicros(),
                null));
    }

    private static KeptTimes kept(Timeline timeline, long filledMicros, long cutMicros) {
        long from = Math.max(filledMicros, timeline.keptFromMicros(cutMicros));
        return new KeptTimes(
                from,
                cutMicros,
                timeline.gaps().stream().filter(gap -> gap.toMicros() > from).toList());
    }
}
