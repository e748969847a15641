package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Cancellation;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** A lock for each name in use, so that statements on one table take turns. */
final class Locks<K> {
    private static final long CHECK_MILLIS = 100;

    private record Wanted(Lock lock, int users) {}

    private final ConcurrentMap<K, Wanted> locks = new ConcurrentHashMap<>();

    <T> T holding(K name, Cancellation cancellation, Supplier<T> work) {
        Wanted wanted = locks.merge(
                name, new Wanted(new ReentrantLock(true), 1), (old, any) -> new Wanted(old.lock(), old.users() + 1));
        try {
            return holding(wanted.lock(), cancellation, work);
        } finally {
            locks.computeIfPresent(
                    name, (key, old) -> old.users() == 1 ? null : new Wanted(old.lock(), old.users() - 1));
        }
    }

    /** Waits for as long as the statement is not cancelled. */
    static <T> T holding(Lock lock, Cancellation cancellation, Supplier<T> work) {
        try {
            while (!lock.tryLock(CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                cancellation.check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The server is stopping", "Try again once it is back.", e);
        }
        try {
            cancellation.check();
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
