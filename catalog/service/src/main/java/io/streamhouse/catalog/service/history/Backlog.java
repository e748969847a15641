package io.streamhouse.catalog.service.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.service.store.Timeline.End;
import io.streamhouse.catalog.service.store.Timeline.Fate;
import io.streamhouse.catalog.service.store.Timeline.Life;
import io.streamhouse.catalog.service.store.Timeline.Volume;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.HistoryWork;
import io.streamhouse.catalog.tiering.TieringWork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one table's volumes lack at its source's latest cut: the tiering service's work, and what queries read from the hot tier. */
public final class Backlog {
    /** History is written this many times less often than the warm tier, or up to twice that: no query waits for it. */
    private static final int WARM_SLAS_PER_COMMIT = 8;

    /** With more changelog records than this outstanding it keeps the warm tier's pace, so that queries read few of them, unless the source must first catch up. */
    private static final long LONG_BACKLOG = 100_000;

    /** A sealed volume is looked after for so long, which outlasts its old snapshots. */
    private static final long AFTERCARE_MICROS = TimeUnit.DAYS.toMicros(1);

    private final Image image;
    private final TableRecord record;
    private final Table table;
    private final Timeline timeline;
    private final Cut cut;

    public Backlog(Image image, Table table) {
        this.image = image;
        this.record = requireNonNull(image.tables().get(table.id()));
        this.table = table;
        this.timeline = image.timeline(table.id());
        this.cut = image.cut(table.sourceId()).cut();
    }

    static long headMark(List<Life> lives, @Nullable TablePoint point) {
        Life last = lives.get(lives.size() - 1);
        return last.end() != null
                ? last.endMark()
                : last.base() + requireNonNull(point).offset();
    }

    /** What the volume lacks, oldest first. */
    public List<HistoryWork.Piece> pieces(Volume volume) {
        return pieces(volume, Timeline.reached(image, volume, Tier.WARM));
    }

    /** The volume's versions from a mark on, which is no earlier than {@link Timeline#tieredMark}. */
    public List<HistoryWork.Piece> pieces(Volume volume, long from) {
        long to = goal(volume);
        List<HistoryWork.Piece> pieces = new ArrayList<>();
        for (Life life : timeline.lives()) {
            End end = life.end();
            if (from < to && life.endMark() > from && life.base() < to && (end == null || end.fate() != Fate.LOST)) {
                pieces.add(new HistoryWork.Piece(stretch(life, from, to), life.base()));
            }
        }
        return pieces;
    }

    private Stretch stretch(Life life, long fromMark, long toMark) {
        End end = life.end();
        Generation generation = generation(life);
        TablePoint last = end == null ? requireNonNull(cut.tables().get(table.id())) : end.point();
        long to = Math.min(last.offset(), toMark - life.base());
        ReadPlan.Tail changes = new ReadPlan.Tail(
                generation,
                Math.min(to, Math.max(life.firstOffset(), fromMark - life.base())),
                new TablePoint(last.generation(), to, last.voids(), last.revision()),
                cut.position());
        if (end == null || end.fate() != Fate.CLOSED || life.endMark() > toMark) {
            return new Stretch(changes, null, life.startMicros(), end == null ? null : end.timeMicros());
        }
        LakeSnapshot snapshot = end.snapshot();
        ReadPlan rows = new ReadPlan(
                record.withSettings(record.options(), table.slas(), end.lake()).table(),
                end.schema(),
                Tier.HOT,
                snapshot,
                new ReadPlan.Tail(
                        generation, snapshot == null ? 0 : snapshot.cut().offset(), last, cut.position()),
                end.timeMicros());
        return new Stretch(changes, rows, life.startMicros(), end.timeMicros());
    }

    private Generation generation(Life life) {
        return life.end() == null
                ? requireNonNull(table.generation())
                : new Generation(life.generationId(), life.end().schema());
    }

    /** The volumes that have work to be done or files to be looked after. */
    public List<TieringWork.Item> items(long nowMicros, Predicate<Volume> awaited) {
        List<TieringWork.Item> items = new ArrayList<>();
        for (Volume volume : timeline.volumes()) {
            boolean settled = Timeline.reached(image, volume, Tier.COLD) >= goal(volume);
            if (!settled
                    || (volume.fromMark() < goal(volume)
                            && volume.sealedMicros() > cut.timeMicros() - AFTERCARE_MICROS)) {
                items.add(item(volume, nowMicros, awaited.test(volume)));
            }
        }
        return items;
    }

    private TieringWork.Item item(Volume volume, long nowMicros, boolean awaited) {
        LakeRecord lake = image.lake(volume.lakeId());
        List<HistoryWork.Piece> pieces = pieces(volume);
        LakeSnapshot snapshot = lake.snapshot(Tier.WARM);
        TableSchema schema = pieces.isEmpty() && snapshot != null
                ? snapshot.schema()
                : VersionSchema.of(
                        pieces.isEmpty()
                                ? requireNonNull(table.generation()).schema()
                                : pieces.get(pieces.size() - 1)
                                        .stretch()
                                        .changes()
                                        .generation()
                                        .schema());
        Slas slas = table.slas();
        boolean sourceIsBehind = nowMicros - cut.timeMicros()
                > TimeUnit.MILLISECONDS.toMicros(slas.warm().toMillis());
        // A generation that has ended holds a hot table and a lake snapshot until history has it.
        boolean pressing = !volume.isOpen()
                || (!sourceIsBehind && goal(volume) - Timeline.reached(image, volume, Tier.WARM) > LONG_BACKLOG)
                || pieces.stream().anyMatch(piece -> piece.stretch().endMicros() != null);
        // Each table has its own factor, or all that were copied together would fall due together.
        int factor = pressing ? 1 : WARM_SLAS_PER_COMMIT + (int) (table.id() % (WARM_SLAS_PER_COMMIT - 1));
        Duration pace = Collections.min(List.of(slas.cold(), slas.warm().multipliedBy(factor)));
        return new TieringWork.Item(
                new TableName(table.name().schema(), table.name().table() + "$history"),
                lake.target(),
                new Slas(slas.hot(), pace, slas.cold()),
                new Generation(volume.lakeId(), schema),
                new TableCut(cut.sequence(), cut.position(), cut.timeMicros(), volume.lakeId(), goal(volume)),
                List.of(),
                lagMillis(volume, snapshot, nowMicros),
                lagMillis(volume, lake.snapshot(Tier.COLD), nowMicros),
                awaited ? Tier.COLD : null,
                new HistoryWork(timeline.eventTimeId(), pieces),
                null);
    }

    private static long lagMillis(Volume volume, @Nullable LakeSnapshot snapshot, long nowMicros) {
        long wholeAt = snapshot == null ? volume.openedMicros() : snapshot.cut().timeMicros();
        return Math.max(0, TimeUnit.MICROSECONDS.toMillis(nowMicros - wholeAt));
    }

    /** The volumes whose cold snapshot lacks a version that was replaced by the time the table stood at the point. */
    public List<Volume> behind(TablePoint point) {
        return timeline.lives().stream()
                .filter(life -> life.generationId() >= point.generation())
                .limit(1)
                .map(life -> life.base() + (life.generationId() == point.generation() ? point.offset() : 0))
                .flatMap(mark -> timeline.volumes().stream()
                        .filter(volume -> Timeline.reached(image, volume, Tier.COLD) < Math.min(mark, volume.toMark())))
                .toList();
    }

    private long goal(Volume volume) {
        return Math.min(volume.toMark(), headMark(timeline.lives(), cut.tables().get(table.id())));
    }

    /** The snapshots of a lake table that hold the last rows of generations whose end history lacks. */
    public static List<Long> heldSnapshots(Image image, long lakeId) {
        List<Long> held = new ArrayList<>();
        for (Timeline timeline : image.timelines().values()) {
            for (Life life : timeline.lives()) {
                End end = life.end();
                if (end != null
                        && end.lake().id() == lakeId
                        && end.snapshot() != null
                        && life.endMark() > timeline.tieredMark(image)) {
                    held.add(end.snapshot().id());
                }
            }
        }
        return held;
    }

    /** History reads the changelog of the table's present generation only from this offset on. */
    public long neededOffset() {
        if (timeline.lives().isEmpty()) {
            return Long.MAX_VALUE;
        }
        Life last = timeline.lives().get(timeline.lives().size() - 1);
        return last.end() != null ? 0 : Math.max(last.firstOffset(), timeline.tieredMark(image) - last.base());
    }
}
