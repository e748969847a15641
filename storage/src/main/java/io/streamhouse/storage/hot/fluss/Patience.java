package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.fluss.exception.AuthenticationException;
import org.apache.fluss.exception.FlussRuntimeException;
import org.apache.fluss.exception.RetriableException;
import org.apache.fluss.exception.TableNotExistException;
import org.apache.fluss.exception.UnknownServerException;

/** The time that one operation may take, retries included. Fluss's connections have no timeout of their own. */
final class Patience {
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final Duration UNEXPLAINED = Duration.ofSeconds(20);
    private static final long LONGEST_PAUSE_MILLIS = 200;

    private final long deadlineNanos = System.nanoTime() + LIMIT.toNanos();
    private long pauseMillis = 2;

    /** Runs an attempt until it succeeds, fails for good, or the time is up. */
    static <T> T retrying(Function<Patience, T> attempt) {
        Patience patience = new Patience();
        while (true) {
            try {
                return attempt.apply(patience);
            } catch (FlussRuntimeException failure) {
                patience.pauseOrGiveUp(failure);
            }
        }
    }

    /** Whether the reply, or its failure, is there within this time. */
    boolean arrives(Future<?> reply, Duration within) {
        long left = deadlineNanos - System.nanoTime();
        try {
            reply.get(Math.min(left, within.toNanos()), TimeUnit.NANOSECONDS);
            return true;
        } catch (InterruptedException interrupt) {
            throw interrupted(interrupt);
        } catch (ExecutionException failure) {
            return true;
        } catch (TimeoutException timeout) {
            if (left > within.toNanos()) {
                return false;
            }
            throw unavailable("gave no answer in " + LIMIT.toSeconds() + " s", timeout);
        }
    }

    /** Since the operation began. */
    Duration spent() {
        return LIMIT.minusNanos(deadlineNanos - System.nanoTime());
    }

    /** Throws what Fluss failed with as a {@link FlussRuntimeException}. */
    <T> T await(Future<T> reply) {
        try {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            return reply.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException interrupt) {
            throw interrupted(interrupt);
        } catch (TimeoutException timeout) {
            throw unavailable("gave no answer in " + LIMIT.toSeconds() + " s", timeout);
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof FlussRuntimeException known
                    ? known
                    : new FlussRuntimeException(failure.getCause());
        }
    }

    /** Returns if another attempt is worth making. */
    void pauseOrGiveUp(FlussRuntimeException failure) {
        if (failure instanceof TableNotExistException) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "The hot table is gone",
                    "It was dropped, or replaced by a new copy. Try again.",
                    failure);
        }
        if (failure instanceof AuthenticationException) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Fluss refused the user or the password",
                    "Give every role the same fluss.user and fluss.password.",
                    failure);
        }
        // A server that is starting, stopping or without ZooKeeper does not say why it fails.
        boolean passing = failure instanceof UnknownServerException && spent().compareTo(UNEXPLAINED) < 0;
        if (!passing && !(failure instanceof RetriableException)) {
            throw unavailable("failed: " + StreamhouseException.describe(failure), failure);
        }
        pause(failure);
    }

    /** Returns unless the time is up. */
    void pause(FlussRuntimeException failure) {
        if (System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pauseMillis) - deadlineNanos > 0) {
            throw unavailable(
                    "kept failing for " + LIMIT.toSeconds() + " s: " + StreamhouseException.describe(failure), failure);
        }
        try {
            Thread.sleep(pauseMillis);
        } catch (InterruptedException interrupt) {
            throw interrupted(interrupt);
        }
        pauseMillis = Math.min(pauseMillis * 3 / 2, LONGEST_PAUSE_MILLIS);
    }

    static StreamhouseException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE, "Interrupted while waiting for the hot tier", "Try again.", cause);
    }

    private static StreamhouseException unavailable(String what, Throwable cause) {
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE, "The hot tier " + what, "See the server's log, and try again.", cause);
    }
}
