package io.streamhouse.server.redis;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Wakes blocked readers when a cut changes one of their streams, by whichever protocol it was written. */
final class Waits {
    /** One reader's. It is to begin before the read that finds nothing, so that no change falls in between. */
    final class Wait implements AutoCloseable {
        private final Semaphore news = new Semaphore(0);
        private volatile Set<Long> tableIds = Set.of();

        void watch(Set<Long> ids) {
            tableIds = ids;
        }

        void wake() {
            news.release();
        }

        /** Says whether there may be something new, or the time is up. */
        boolean await(long nanos) throws InterruptedException {
            boolean woken = nanos > 0 && news.tryAcquire(nanos, TimeUnit.NANOSECONDS);
            news.drainPermits();
            return woken;
        }

        @Override
        public void close() {
            waiting.remove(this);
        }
    }

    private static final long ROUND_MILLIS = 60_000;

    private final CatalogStore store;
    private final Executor threads;
    private final Set<Wait> waiting = ConcurrentHashMap.newKeySet();
    private boolean started;

    Waits(CatalogStore store, Executor threads) {
        this.store = store;
        this.threads = threads;
    }

    synchronized Wait begin() {
        if (!started) {
            Image first = store.image();
            threads.execute(() -> follow(first));
            started = true;
        }
        Wait wait = new Wait();
        waiting.add(wait);
        return wait;
    }

    /** For a change of a stream's groups, which no cut shows. */
    void wake(long tableId) {
        waiting.stream().filter(wait -> wait.tableIds.contains(tableId)).forEach(Wait::wake);
    }

    @SuppressWarnings("ReferenceEquality") // Every edit makes a new image.
    private void follow(Image first) {
        Image last = first;
        while (true) {
            Image before = last;
            try {
                last = store.await(image -> image != before, ROUND_MILLIS);
            } catch (StreamhouseException stopping) {
                return;
            }
            Image now = last;
            boolean named = !waiting.isEmpty() && !now.tables().equals(before.tables());
            for (Wait wait : waiting) {
                if (named
                        || wait.tableIds.stream().anyMatch(id -> !Objects.equals(point(before, id), point(now, id)))) {
                    wait.wake();
                }
            }
        }
    }

    private static @Nullable Object point(Image image, long tableId) {
        TableRecord record = image.tables().get(tableId);
        return record == null
                ? null
                : image.cut(record.table().sourceId()).cut().tables().get(tableId);
    }
}
