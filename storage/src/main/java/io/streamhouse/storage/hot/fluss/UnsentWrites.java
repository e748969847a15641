package io.streamhouse.storage.hot.fluss;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The writers that hold writes they have not sent. A thread that flushes one writer is about to flush its others, so
 * their writes are sent too, and the server syncs them side by side instead of in turn.
 */
final class UnsentWrites {
    private record Holder(Thread thread, FlussWriter writer) {}

    private final Map<Long, Holder> byGeneration = new ConcurrentHashMap<>();

    void add(long generationId, FlussWriter writer) {
        byGeneration.put(generationId, new Holder(Thread.currentThread(), writer));
    }

    void forget(long generationId) {
        byGeneration.remove(generationId);
    }

    /** Other threads' writers are left alone: they may belong to a job that has been replaced. */
    void sendThoseOfThisThread() {
        byGeneration.forEach((generationId, holder) -> {
            if (holder.thread() == Thread.currentThread() && byGeneration.remove(generationId, holder)) {
                holder.writer().sendIfIdle();
            }
        });
    }
}
