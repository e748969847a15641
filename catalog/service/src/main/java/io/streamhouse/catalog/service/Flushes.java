package io.streamhouse.catalog.service;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.Comparator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The SYNC statements that are waiting for a lake tier, and so hurry the tiering service. */
final class Flushes {
    /** A tier must come to hold everything up to the cut. */
    record Flush(Cut cut, Tier tier) {
        boolean waitsFor(Image image, Table table) {
            TablePoint point = cut.tables().get(table.id());
            if (point == null || table.state() != Table.State.LIVE) {
                return false;
            }
            LakeSnapshot snapshot = image.lakeOf(table).snapshot(tier);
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
}
