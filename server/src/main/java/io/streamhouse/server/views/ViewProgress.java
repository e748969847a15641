package io.streamhouse.server.views;

import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.server.views.ViewCatalog.Goal;
import io.streamhouse.sql.view.Strategy;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the server knows of one view's job since the process started. Safe to share between threads. */
final class ViewProgress {
    private static final long CHECK_MILLIS = 100;
    private static final long LOOK_MICROS = 10_000;

    private @Nullable Strategy strategy;
    private Set<Long> reads = Set.of();
    private @Nullable Goal reached;
    private long wholeMicros = Long.MIN_VALUE;
    private long goalMicros;
    private long lookedMicros;
    private @Nullable Access access;
    private long refreshes;
    private long failures;
    private @Nullable Throwable failure;

    synchronized void begins(Strategy next, Set<Long> tables) {
        strategy = next;
        reads = tables;
        reached = null;
    }

    synchronized @Nullable Strategy strategy() {
        return strategy;
    }

    synchronized Set<Long> reads() {
        return reads;
    }

    synchronized boolean drifts() {
        return strategy != null && strategy.drifts();
    }

    synchronized @Nullable Goal reached() {
        return reached;
    }

    synchronized void reach(Goal goal) {
        reached = goal;
        wholeAt(goal.wholeMicros());
        notifyAll();
    }

    /** Notes a time at which the view was whole, and returns the latest. */
    synchronized long wholeAt(long micros) {
        wholeMicros = Math.max(wholeMicros, micros);
        return wholeMicros;
    }

    /** Whether its freshness should be worked out, which is not so if that has just been done. */
    synchronized boolean looksAgain(long nowMicros) {
        if (wholeMicros != Long.MIN_VALUE && Math.abs(nowMicros - lookedMicros) < LOOK_MICROS) {
            return false;
        }
        lookedMicros = nowMicros;
        return true;
    }

    /** When the last goal was set. */
    synchronized long goalMicros() {
        return goalMicros;
    }

    /** Returns how many refreshes have been asked for. */
    synchronized long setsGoal(long nowMicros, Access now) {
        goalMicros = nowMicros;
        refreshes += missed(now) ? 1 : 0;
        access = now;
        return refreshes;
    }

    /** Whether privileges or policies may have changed since the last goal. */
    @SuppressWarnings("ReferenceEquality") // An edit that changes none of them keeps the object.
    synchronized boolean missed(Access now) {
        return access != null && access != now;
    }

    synchronized long askForRefresh() {
        return ++refreshes;
    }

    synchronized boolean owesRefresh() {
        return reached == null || reached.refreshes() < refreshes;
    }

    synchronized void fail(Throwable cause) {
        failure = cause;
        failures++;
        notifyAll();
    }

    synchronized long failures() {
        return failures;
    }

    /** Returns null once the refresh is done, or the job's failure if it has more than so many. {@code check} may throw. */
    synchronized @Nullable Throwable await(long refresh, long knownFailures, Runnable check)
            throws InterruptedException {
        while (reached == null || reached.refreshes() < refresh) {
            if (failures > knownFailures) {
                return failure;
            }
            check.run();
            wait(CHECK_MILLIS);
        }
        return null;
    }
}
