package io.streamhouse.catalog.service.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.history.Gap;
import io.streamhouse.catalog.history.Lineage;
import io.streamhouse.catalog.ingest.Ending;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.service.store.Timeline.End;
import io.streamhouse.catalog.service.store.Timeline.Fate;
import io.streamhouse.catalog.service.store.Timeline.Life;
import io.streamhouse.catalog.service.store.Timeline.Volume;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Changes one table's timeline within an edit. A volume is sealed only at the latest cut's mark, which no work that was handed out
 * is past: so even a stale tiering service cannot put a version into two volumes.
 */
final class TimelineEdit {
    /** Retention drops whole volumes, so this many of them cover it. A key's versions are looked for in each. */
    private static final int VOLUMES_PER_RETENTION = 8;

    private static final long SHORTEST_VOLUME_MICROS = 1_000_000;

    /** Each generation that waits for history holds a hot table, and the hot tier comes first. */
    private static final int MOST_LIVES = 500;

    private final Edit edit;
    private final Image image;
    private final Table table;
    private final Cut cut;
    private final Timeline old;
    private final List<Gap> gaps;
    private final List<Volume> volumes;
    private final List<Life> lives;
    private final List<Long> unpublished;
    private @Nullable Duration retention;
    private long sinceMicros;
    private Lineage lineage;

    /** The image is the catalog as the edit has made it so far. */
    TimelineEdit(Edit edit, Image image, Table table, Timeline old) {
        this.edit = edit;
        this.image = image;
        this.table = table;
        this.cut = image.cut(table.sourceId()).cut();
        this.old = old;
        gaps = new ArrayList<>(old.gaps());
        volumes = new ArrayList<>(old.volumes());
        lives = new ArrayList<>(old.lives());
        unpublished = new ArrayList<>(old.unpublished());
        retention = old.retention();
        lineage = old.volumes().size() > 1 ? old.lineage() : Lineage.NONE;
        sinceMicros = old.keptFromMicros(cut.timeMicros());
    }

    void save() {
        edit.put(new Timeline(
                table.id(),
                retention,
                old.eventTimeId(),
                sinceMicros,
                gaps,
                volumes,
                lives,
                unpublished,
                lineage,
                old.erasure(),
                old.schemaChanges()));
    }

    /** Takes in what the edit did to the table, whose record was {@code before}. */
    void follow(TableRecord before, TableRecord after, @Nullable Duration wanted) {
        retention = wanted;
        if (wanted == null) {
            List.copyOf(volumes).forEach(this::drop);
            List.of(gaps, lives, unpublished).forEach(List::clear);
            return;
        }
        if (after.nextGeneration() == 0) {
            unpublished.clear();
        } else if (before.nextGeneration() != 0 && before.nextGeneration() != after.nextGeneration()) {
            unpublished.add(before.nextGeneration());
        }
        TablePoint point = cut.tables().get(table.id());
        Life present = present();
        if (present != null && (point == null || point.generation() != present.generationId())) {
            replace(present, before, point);
        } else if (present == null && point != null) {
            if (!lives.isEmpty()) {
                lineage = lineage.afterCopy(
                        requireNonNull(lives.get(lives.size() - 1).end()).schema(), schema());
            }
            // A copy's changes before its first cut made no versions, unless they carry their own times.
            boolean whole = old.eventTimeId() != null && before.table().state() != Table.State.LIVE;
            start(point.generation(), schema(), whole ? 0 : point.offset(), cut.timeMicros());
        }
        if (!volumes.isEmpty() && !openLayout().equals(layout())) {
            roll(headMark());
        }
    }

    private void replace(Life present, TableRecord before, @Nullable TablePoint point) {
        Cut last = edit.before().cut(table.sourceId()).cut();
        TableSchema lastSchema = requireNonNull(before.table().generation()).schema();
        TablePoint lastPoint = requireNonNull(last.tables().get(table.id()));
        if (point == null) {
            end(Fate.CLOSED, new Ending(table.id(), lastSchema, lastPoint, last.timeMicros() + 1));
        } else if (edit.carriesOver(table.id())) {
            end(Fate.CARRIED_OVER, new Ending(table.id(), lastSchema, lastPoint, last.timeMicros()));
            start(point.generation(), schema(), point.offset(), present.startMicros());
        } else {
            List<Ending> endings = edit.endings(table.id());
            Ending first = endings.isEmpty()
                    ? new Ending(table.id(), lastSchema, lastPoint, cut.timeMicros())
                    : endings.get(0);
            if (first.point().generation() != present.generationId()) {
                throw new IllegalStateException("the end of generation " + present.generationId() + " was not told");
            }
            end(Fate.CLOSED, first);
            long endMicros = first.timeMicros();
            for (Ending ending : endings) {
                if (ending.timeMicros() > endMicros) {
                    start(ending.point().generation(), ending.schema(), 0, endMicros);
                    end(Fate.CLOSED, ending);
                    endMicros = ending.timeMicros();
                }
            }
            start(point.generation(), schema(), 0, endMicros);
        }
    }

    private void end(Fate fate, Ending ending) {
        Life life = requireNonNull(present());
        LakeRecord lake = edit.before()
                .lakeOf(requireNonNull(edit.before().tables().get(table.id())).table());
        LakeSnapshot warm = lake.snapshot(Tier.WARM);
        LakeSnapshot rows =
                fate == Fate.CLOSED && warm != null && warm.cut().generation() == life.generationId() ? warm : null;
        lives.set(
                lives.size() - 1,
                life.withEnd(new End(fate, ending.schema(), ending.point(), ending.timeMicros(), lake.target(), rows)));
    }

    private void start(long generationId, TableSchema schema, long firstOffset, long startMicros) {
        if (lives.isEmpty()) {
            sinceMicros = startMicros;
            lives.add(new Life(generationId, 0, firstOffset, startMicros, null));
            roll(firstOffset);
            return;
        }
        Life previous = lives.get(lives.size() - 1);
        End end = requireNonNull(previous.end());
        if (end.timeMicros() < startMicros) {
            addGap(end.timeMicros(), startMicros);
        }
        lives.add(new Life(generationId, previous.endMark(), firstOffset, startMicros, null));
        // A copy may bring another key or other types, which the versions so far do not fit.
        if (!end.schema().equals(schema)) {
            roll(previous.endMark());
        }
    }

    /** Gives up a generation that has ended. The rows that it ended with may have held at any time of it, so none is known. */
    void lose(Life life) {
        End end = requireNonNull(life.end());
        lives.set(
                lives.indexOf(life),
                life.withEnd(new End(Fate.LOST, end.schema(), end.point(), end.timeMicros(), end.lake(), null)));
        addGap(life.startMicros(), end.timeMicros());
    }

    /** Gaps that touch become one, so that an error gives the whole of it. */
    private void addGap(long fromMicros, long toMicros) {
        Gap whole = new Gap(fromMicros, toMicros);
        for (Gap gap : List.copyOf(gaps)) {
            if (gap.fromMicros() <= toMicros && gap.toMicros() >= fromMicros) {
                gaps.remove(gap);
                whole = new Gap(
                        Math.min(whole.fromMicros(), gap.fromMicros()), Math.max(whole.toMicros(), gap.toMicros()));
            }
        }
        gaps.add(whole);
        gaps.sort(Comparator.comparingLong(Gap::fromMicros));
    }

    /** Whether {@link #age} has anything to do. */
    boolean hasAged() {
        return volumes.stream().anyMatch(this::isSpent)
                || isFull()
                || lives.size() > MOST_LIVES
                || !finishedLives().isEmpty();
    }

    /** Applies the retention, and forgets the generations that the volumes have all of. */
    void age() {
        lives.removeAll(finishedLives());
        while (lives.size() > MOST_LIVES) {
            lose(lives.get(0));
            lives.remove(0);
        }
        List.copyOf(volumes).stream().filter(this::isSpent).forEach(this::drop);
        gaps.removeIf(gap -> gap.toMicros() <= sinceMicros);
        if (isFull()) {
            roll(headMark());
        }
    }

    private List<Life> finishedLives() {
        if (lives.size() < 2) {
            return List.of();
        }
        long tiered = old.tieredMark(image);
        return lives.subList(0, lives.size() - 1).stream()
                .filter(life ->
                        life.endMark() <= tiered || requireNonNull(life.end()).fate() == Fate.LOST)
                .toList();
    }

    private boolean isSpent(Volume volume) {
        if (volume.isOpen()) {
            return false;
        }
        LakeSnapshot snapshot = image.lake(volume.lakeId()).snapshot(Tier.WARM);
        return volume.sealedMicros() < sinceMicros
                || (Timeline.reached(image, volume, Tier.WARM) >= volume.toMark()
                        && (snapshot == null || snapshot.rows() == 0));
    }

    private boolean isFull() {
        if (retention == null || volumes.isEmpty()) {
            return false;
        }
        Volume open = volumes.get(volumes.size() - 1);
        long spanMicros = TimeUnit.MILLISECONDS.toMicros(retention.toMillis()) / VOLUMES_PER_RETENTION;
        return headMark() > open.fromMark()
                && cut.timeMicros() - open.openedMicros() > Math.max(SHORTEST_VOLUME_MICROS, spanMicros);
    }

    private void roll(long mark) {
        if (!volumes.isEmpty()) {
            Volume open = volumes.remove(volumes.size() - 1);
            // The rows of a table that left the cut end a microsecond after it.
            volumes.add(new Volume(open.lakeId(), open.fromMark(), mark, open.openedMicros(), cut.timeMicros() + 1));
        }
        LakeTarget target = Timelines.newVolume(edit, image.sourceOf(table).workspace(), table.name(), layout());
        volumes.add(new Volume(target.id(), mark, Volume.OPEN, cut.timeMicros(), Volume.OPEN));
    }

    private void drop(Volume volume) {
        volumes.remove(volume);
        edit.put(image.lake(volume.lakeId()).retire());
    }

    private LakeLayout openLayout() {
        LakeRecord open = image.lakes().get(volumes.get(volumes.size() - 1).lakeId());
        return open == null ? layout() : open.target().layout();
    }

    /** Without partitions, which would scatter a key's versions. */
    private LakeLayout layout() {
        LakeLayout own = table.lake().layout();
        return new LakeLayout(own.format(), own.deletionVectors(), null, own.coldLocation());
    }

    private long headMark() {
        return Backlog.headMark(lives, cut.tables().get(table.id()));
    }

    private TableSchema schema() {
        return requireNonNull(table.generation()).schema();
    }

    private @Nullable Life present() {
        return lives.isEmpty() || lives.get(lives.size() - 1).end() != null ? null : lives.get(lives.size() - 1);
    }
}
