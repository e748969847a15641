package io.streamhouse.server.feed;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps things between requests, up to a number and an age, and closes those that it lets go. Safe to share between threads. */
final class Shelf<K, V> {
    private record Kept<K, V>(K key, V value, Instant since) {}

    private final Deque<Kept<K, V>> kept = new ArrayDeque<>();
    private final int limit;
    private final InstantSource clock;
    private final Consumer<V> close;

    Shelf(int limit, InstantSource clock, Consumer<V> close) {
        this.limit = limit;
        this.clock = clock;
        this.close = close;
    }

    /** Beside any others of the key. */
    synchronized void put(K key, V value) {
        kept.addLast(new Kept<>(key, value, clock.instant()));
        if (kept.size() > limit) {
            close.accept(kept.removeFirst().value());
        }
    }

    /** Takes out one of the key, which is then the caller's to close or put back. */
    synchronized @Nullable V take(K key) {
        for (Iterator<Kept<K, V>> each = kept.iterator(); each.hasNext(); ) {
            Kept<K, V> next = each.next();
            if (next.key().equals(key)) {
                each.remove();
                return next.value();
            }
        }
        return null;
    }

    synchronized void sweep(Duration age) {
        Instant oldest = clock.instant().minus(age);
        while (!kept.isEmpty() && !kept.getFirst().since().isAfter(oldest)) {
            close.accept(kept.removeFirst().value());
        }
    }
}
