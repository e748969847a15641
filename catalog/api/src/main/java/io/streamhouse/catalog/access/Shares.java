package io.streamhouse.catalog.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps users from taking all there is of something: one may hold half, and all together three quarters. The rest is left to
 * administrators and jobs. The total itself is the caller's to enforce. Safe to share between threads.
 */
public final class Shares {
    private final String what;
    private final int mostOfOne;
    private final int mostOfAll;
    private final Predicate<Principal> hasShare;
    private final Map<String, Integer> held = new HashMap<>();
    private int heldByAll;

    /** One of the things. Closing it again does nothing. */
    public interface Place extends AutoCloseable {
        Place NONE = () -> {};

        @Override
        void close();
    }

    /** {@code what} names the things, in the plural. A principal without a share is not counted. */
    public Shares(int total, String what, Predicate<Principal> hasShare) {
        this.what = what;
        this.hasShare = hasShare;
        mostOfOne = Math.max(1, total / 2);
        mostOfAll = Math.max(1, total * 3 / 4);
    }

    /** Fails with {@code TOO_MANY_QUERIES}. */
    public Place take(Principal principal) {
        return take(principal, ErrorCode.TOO_MANY_QUERIES);
    }

    public Place take(Principal principal, ErrorCode refusal) {
        if (!hasShare.test(principal)) {
            return Place.NONE;
        }
        synchronized (this) {
            Place place = count(principal.name());
            if (place != null) {
                return place;
            }
            throw new StreamhouseException(
                    refusal,
                    held.getOrDefault(principal.name(), 0) >= mostOfOne
                            ? principal.name() + " has " + mostOfOne + " " + what
                                    + " already, the most that one user may"
                            : "Users have " + mostOfAll + " " + what
                                    + " already, and the rest are kept for administrators and jobs",
                    "Try again when some have ended.");
        }
    }

    /** Waits up to that long for a place, and gives null if there is none yet. */
    public @Nullable Place poll(Principal principal, long millis) throws InterruptedException {
        if (!hasShare.test(principal)) {
            return Place.NONE;
        }
        synchronized (this) {
            long end = System.nanoTime() + millis * 1_000_000;
            Place place = count(principal.name());
            while (place == null && end - System.nanoTime() > 0) {
                wait(millis);
                place = count(principal.name());
            }
            return place;
        }
    }

    private synchronized @Nullable Place count(String user) {
        if (heldByAll >= mostOfAll || held.getOrDefault(user, 0) >= mostOfOne) {
            return null;
        }
        held.merge(user, 1, Integer::sum);
        heldByAll++;
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                release(user);
            }
        };
    }

    private synchronized void release(String user) {
        held.computeIfPresent(user, (name, count) -> count == 1 ? null : count - 1);
        heldByAll--;
        notifyAll();
    }
}
