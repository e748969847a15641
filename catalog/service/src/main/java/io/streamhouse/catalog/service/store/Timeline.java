package io.streamhouse.catalog.service.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.history.Gap;
import io.streamhouse.catalog.history.Lineage;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A table's history as stored: which times are known, and where their versions are. Marks are as {@link
 * io.streamhouse.catalog.tiering.HistoryWork} describes them.
 *
 * @param retention null while no history is kept
 * @param eventTimeId the id of the column at which versions begin, if they do not begin with their commits
 * @param sinceMicros no earlier time is known, whatever the retention
 * @param volumes by mark; only the last is open
 * @param lives the generations that the volumes lack something of, and always the latest
 * @param unpublished generations that have ended in a transaction that is in no cut yet
 * @param schemaChanges the latest, oldest first
 */
public record Timeline(
        long tableId,
        @Nullable Duration retention,
        @Nullable Integer eventTimeId,
        long sinceMicros,
        List<Gap> gaps,
        List<Volume> volumes,
        List<Life> lives,
        List<Long> unpublished,
        Lineage lineage,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Erasure erasure,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<SchemaChange> schemaChanges) {
    /**
     * The latest ERASE, for readers of the table's feed: at that time, a point became an offset of a new generation.
     *
     * @param tookRows whether current rows went without a delete in the changelog
     */
    public record Erasure(TablePoint replaced, long generation, long offset, long micros, boolean tookRows) {}

    /**
     * A lake table for the versions that were replaced after one mark and up to another.
     *
     * @param sealedMicros none of them was replaced later; like {@code toMark} it is {@link #OPEN} at first
     */
    public record Volume(long lakeId, long fromMark, long toMark, long openedMicros, long sealedMicros) {
        public static final long OPEN = Long.MAX_VALUE;

        public boolean isOpen() {
            return toMark == OPEN;
        }
    }

    /**
     * One generation.
     *
     * @param base its mark at offset 0
     * @param firstOffset its changelog before this replaced no version that is kept
     */
    public record Life(
            long generationId,
            long base,
            long firstOffset,
            long startMicros,
            @Nullable End end) {
        public Life withEnd(End next) {
            return new Life(generationId, base, firstOffset, startMicros, next);
        }

        /** The mark of its end, or {@code Long.MAX_VALUE} while it lasts. */
        public long endMark() {
            return end == null ? Long.MAX_VALUE : base + end.point().offset() + 1;
        }
    }

    /**
     * How a generation ended.
     *
     * @param lake with {@code snapshot}, the rows to which the rest of its changelog applies
     */
    public record End(
            Fate fate,
            TableSchema schema,
            TablePoint point,
            long timeMicros,
            LakeTarget lake,
            @Nullable LakeSnapshot snapshot) {}

    /** What became of a generation's last rows. */
    public enum Fate {
        /** They ended with it. */
        CLOSED,
        /** They live on in the next generation, with their commit times. */
        CARRIED_OVER,
        /** Its changelog cannot be read. */
        LOST
    }

    public Timeline {
        gaps = List.copyOf(gaps);
        volumes = List.copyOf(volumes);
        lives = List.copyOf(lives);
        unpublished = List.copyOf(unpublished);
        schemaChanges = List.copyOf(schemaChanges);
    }

    public static Timeline empty(long tableId, @Nullable Integer eventTimeId) {
        return new Timeline(
                tableId,
                null,
                eventTimeId,
                0,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                Lineage.NONE,
                null,
                List.of());
    }

    /** The same, with another lake table for one volume. */
    public Timeline withLake(Volume volume, long lakeId) {
        List<Volume> next = new ArrayList<>(volumes);
        next.set(
                volumes.indexOf(volume),
                new Volume(lakeId, volume.fromMark(), volume.toMark(), volume.openedMicros(), volume.sealedMicros()));
        return new Timeline(
                tableId,
                retention,
                eventTimeId,
                sinceMicros,
                gaps,
                next,
                lives,
                unpublished,
                lineage,
                erasure,
                schemaChanges);
    }

    public Timeline withErasure(Erasure next) {
        return new Timeline(
                tableId,
                retention,
                eventTimeId,
                sinceMicros,
                gaps,
                volumes,
                lives,
                unpublished,
                lineage,
                next,
                schemaChanges);
    }

    public Timeline withSchemaChanges(List<SchemaChange> next) {
        return new Timeline(
                tableId,
                retention,
                eventTimeId,
                sinceMicros,
                gaps,
                volumes,
                lives,
                unpublished,
                lineage,
                erasure,
                next);
    }

    /** The earliest time that is kept, when the source's latest cut has the given one. */
    public long keptFromMicros(long cutMicros) {
        return retention == null
                ? sinceMicros
                : Math.max(sinceMicros, cutMicros - TimeUnit.MILLISECONDS.toMicros(retention.toMillis()));
    }

    /** The mark up to which a volume has the versions, in its current or its cold snapshot. */
    public static long reached(Image image, Volume volume, Tier tier) {
        LakeSnapshot snapshot = image.lake(volume.lakeId()).snapshot(tier);
        return snapshot == null ? volume.fromMark() : snapshot.cut().offset();
    }

    /** No volume lacks anything up to this mark. */
    public long tieredMark(Image image) {
        return volumes.stream()
                .filter(volume -> reached(image, volume, Tier.WARM) < volume.toMark())
                .mapToLong(volume -> reached(image, volume, Tier.WARM))
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    /** The generations whose changelog or last rows will yet be read. */
    public List<Life> neededLives(Image image) {
        long tiered = tieredMark(image);
        return lives.stream()
                .filter(life -> life.endMark() > tiered
                        && (life.end() == null || life.end().fate() != Fate.LOST))
                .toList();
    }
}
