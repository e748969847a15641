package io.streamhouse.e2e.faults;

import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** How recent a commit the clients have seen in each part of the product. Times are those of {@link System#nanoTime}. */
final class Progress {
    enum Part {
        HOT(3),
        WRITES(3),
        VIEW(8),
        REFLEX(8),
        DERIVED(12),
        ICEBERG(12),
        PAIMON(12);

        /** Beyond this it counts as stale: its own pace, and the time until a reader next looks. */
        private final long allowedNanos;

        Part(int allowedSeconds) {
            allowedNanos = TimeUnit.SECONDS.toNanos(allowedSeconds);
        }
    }

    private final Map<Part, Long> reached = new EnumMap<>(Part.class);
    private final Map<Part, Long> staleUntil = new EnumMap<>(Part.class);
    private final LongSupplier clock;
    private final long start;

    Progress(LongSupplier clock) {
        this.clock = clock;
        start = clock.getAsLong();
    }

    synchronized void saw(Part part, long commitNanos) {
        noteIfStale(part);
        reached.merge(part, commitNanos, Math::max);
    }

    private void noteIfStale(Part part) {
        long now = clock.getAsLong();
        if (now - reached.getOrDefault(part, start) > part.allowedNanos) {
            staleUntil.put(part, now);
        }
    }

    /** Those of the parts that have shown nothing that was committed after a moment. */
    synchronized List<Part> behind(long nanos, Collection<Part> parts) {
        return parts.stream()
                .filter(part -> reached.getOrDefault(part, start) <= nanos)
                .toList();
    }

    /** From a moment until the part was last stale; zero if it has not been since. */
    synchronized Duration freshAgain(Part part, long sinceNanos) {
        noteIfStale(part);
        return Duration.ofNanos(Math.max(0, staleUntil.getOrDefault(part, sinceNanos) - sinceNanos));
    }
}
