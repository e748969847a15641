package io.streamhouse.server.control;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.service.history.Backlog;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.storage.hot.HotStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Frees the hot tier of what nobody will read again: old generations, and the log that the lake and history have. */
public final class HotUpkeep {
    /** How often {@link #round} is to be called. */
    public static final Duration PERIOD = Duration.ofSeconds(10);

    /** For queries that were planned just before a generation was replaced. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** The lake had a generation's log up to the offset at that time. */
    private record Mark(long offset, Instant at) {}

    private final Supplier<Image> catalog;
    private final HotStore hot;
    private final Duration retention;
    private final InstantSource clock;
    private final Map<Long, Instant> unusedSince = new HashMap<>();
    private final Map<Long, Mark> marks = new HashMap<>();

    /** A change stays in the log for at least {@code retention} after it has reached the lake. */
    public HotUpkeep(Supplier<Image> catalog, HotStore hot, Duration retention, InstantSource clock) {
        this.catalog = catalog;
        this.hot = hot;
        this.retention = retention;
        this.clock = clock;
    }

    public void round() {
        // In this order, a generation that is created meanwhile is never taken for an unused one.
        Set<Long> unused = new HashSet<>(hot.generations());
        Image image = catalog.get();
        Set<Long> inUse = image.generationsInUse();
        unused.removeAll(inUse);
        Instant now = clock.instant();
        unusedSince.keySet().retainAll(unused);
        for (long generation : unused) {
            if (unusedSince.computeIfAbsent(generation, key -> now).plus(GRACE).isBefore(now)) {
                hot.drop(generation);
            }
        }
        Map<Long, Long> tiered = new HashMap<>();
        for (TableRecord record : image.tables().values()) {
            LakeSnapshot snapshot = image.lakeOf(record.table()).snapshot(Tier.WARM);
            if (snapshot != null && inUse.contains(snapshot.cut().generation())) {
                long needed = snapshot.cut().generation() == record.generationId()
                        ? new Backlog(image, record.table()).neededOffset()
                        : 0;
                tiered.put(snapshot.cut().generation(), Math.min(snapshot.cut().offset(), needed));
            }
        }
        marks.keySet().retainAll(tiered.keySet());
        tiered.forEach((generation, offset) -> {
            Mark mark = marks.computeIfAbsent(generation, key -> new Mark(offset, now));
            if (mark.at().plus(retention).isBefore(now)) {
                hot.trim(generation, Math.min(mark.offset(), offset));
                marks.put(generation, new Mark(offset, now));
            }
        });
    }
}
