package io.streamhouse.sql;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.temporal.KeptCheck;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** One script while it runs. Safe to share between threads. */
final class Request {
    private static final int LONGEST_TEXT_SHOWN = 1_000;

    /** Work that has given out no row if it fails. */
    interface Attempt<T, E extends Exception> {
        T make() throws E;
    }

    private final String id;
    private final Principal principal;
    private final Cancellation cancellation;
    private final Instant started = Instant.now();
    private String statement = "";
    private boolean waiting = true;
    private boolean timed;
    private boolean subscribed;
    private boolean catchesUp;
    private long statementNanos;
    private @Nullable Worker worker;

    Request(String id, Principal principal, Cancellation cancellation) {
        this.id = id;
        this.principal = principal;
        this.cancellation = cancellation;
    }

    String id() {
        return id;
    }

    Principal principal() {
        return principal;
    }

    Cancellation cancellation() {
        return cancellation;
    }

    /** Moves on to the next statement. Only queries have a time limit, and wait until they have a worker. */
    synchronized void begins(String text, boolean query) {
        String shown = Script.mayHoldSecret(text) ? "(not shown: it may hold a password)" : text;
        statement = shown.substring(0, Math.min(shown.length(), LONGEST_TEXT_SHOWN));
        timed = query;
        waiting = query;
        statementNanos = System.nanoTime();
    }

    /**
     * Makes the attempt, and makes it once more if a point-in-time join met a time after its table's cut. Such a time may come from
     * a source whose cut is a moment later, so from then on the request's joins wait for their tables.
     */
    <T, E extends Exception> T catchingUp(Attempt<T, E> attempt) throws E {
        try {
            return attempt.make();
        } catch (StreamhouseException e) {
            if (!KeptCheck.wasEarly(e)) {
                throw e;
            }
            synchronized (this) {
                catchesUp = true;
            }
            return attempt.make();
        }
    }

    synchronized boolean catchesUp() {
        return catchesUp;
    }

    /** From now on it is a subscription, which is bounded apart from the other requests. */
    synchronized void subscribes() {
        subscribed = true;
        waiting = false;
    }

    synchronized boolean isSubscribed() {
        return subscribed;
    }

    /** Between the runs of a subscription, where no time limit applies. */
    synchronized void rests() {
        timed = false;
        waiting = false;
    }

    synchronized void waits() {
        waiting = true;
    }

    /** With null, gives the worker up: no interrupt reaches it once this has returned. */
    synchronized void runsOn(@Nullable Worker current) {
        waiting = false;
        worker = current;
    }

    /** Called again and again, to apply the time limit and to pass a cancellation on to DuckDB. */
    synchronized void watch(Duration limit) {
        if (timed && !cancellation.isCancelled() && System.nanoTime() - statementNanos > limit.toNanos()) {
            cancellation.cancel(new StreamhouseException(
                    ErrorCode.QUERY_TIMEOUT,
                    "The query did not finish within " + Durations.format(limit),
                    "Read fewer rows, or raise the server's time limit."));
        }
        if (worker != null && cancellation.isCancelled()) {
            worker.interrupt();
        }
    }

    /** As a row of {@code sys.queries}. */
    synchronized @Nullable Object[] row() {
        return new Object[] {
            id,
            principal.name(),
            waiting ? "waiting" : subscribed && !timed ? "subscribed" : "running",
            ChronoUnit.MICROS.between(Instant.EPOCH, started),
            Duration.between(started, Instant.now()).toMillis(),
            statement
        };
    }
}
