package io.streamhouse.catalog.service;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.service.history.Backlog;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The SYNC statements that are waiting for a lake tier, and so hurry the tiering service. */
final class Flushes {
    /** A tier must come to hold everything up to the cut. */
    record Flush(Cut cut, Tier tier) {
        /** For one table alone. */
        static Flush of(Cut cut, Table table, Tier tier) {
            Map<Long, TablePoint> points = new HashMap<>(cut.tables());
            points.keySet().retainAll(Set.of(table.id()));
            return new Flush(new Cut(cut.sequence(), cut.position(), cut.timeMicros(), points), tier);
        }

        /** The lake tables, the table's own and those of its history, that are not there yet. */
        List<Long> lakesBehind(Image image, Table table) {
            return Stream.concat(
                            waitsFor(image, table)
                                    ? Stream.of(LakeMoves.written(image, table).id())
                                    : Stream.empty(),
                            volumesBehind(image, table).stream().map(Timeline.Volume::lakeId))
                    .toList();
        }

        private List<Timeline.Volume> volumesBehind(Image image, Table table) {
            TablePoint point = cut.tables().get(table.id());
            return tier != Tier.COLD || point == null ? List.of() : new Backlog(image, table).behind(point);
        }

        private boolean waitsFor(Image image, Table table) {
            TablePoint point = cut.tables().get(table.id());
            if (point == null || table.state() != Table.State.LIVE) {
                return false;
            }
            LakeSnapshot snapshot =
                    image.lake(LakeMoves.written(image, table).id()).snapshot(tier);
            return snapshot == null
                    || (snapshot.cut().sequence() < cut.sequence()
                            && !snapshot.cut().reaches(point));
        }
    }

    private final Queue<Flush> waiting = new ConcurrentLinkedQueue<>();

    void add(Flush flush) {
        waiting.add(flush);
    }

    void remove(Flush flush) {
        waiting.remove(flush);
    }

    /** The coldest tier that somebody waits for the table to reach. */
    @Nullable
    Tier wanted(Image image, Table table) {
        return waiting.stream()
                .filter(flush -> flush.waitsFor(image, table))
                .map(Flush::tier)
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    /** The volumes of the table's history that somebody waits for. */
    List<Timeline.Volume> wantedVolumes(Image image, Table table) {
        return waiting.stream()
                .flatMap(flush -> flush.volumesBehind(image, table).stream())
                .toList();
    }
}
