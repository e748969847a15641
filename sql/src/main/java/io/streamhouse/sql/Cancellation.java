package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Tells running work to stop, and why. Safe to share between threads. */
public final class Cancellation {
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private final AtomicReference<@Nullable StreamhouseException> reason = new AtomicReference<>();

    /** Stops the work with {@code QUERY_CANCELLED}. */
    public void cancel() {
        cancel(new StreamhouseException(
                ErrorCode.QUERY_CANCELLED, "The statement was cancelled", "Run it again if you still need it."));
    }

    /** The first reason given is the one that the work fails with. */
    public void cancel(StreamhouseException why) {
        reason.compareAndSet(null, why);
        cancelled.countDown();
    }

    public boolean isCancelled() {
        return reason.get() != null;
    }

    /** Throws the reason, if there is one. */
    public void check() {
        StreamhouseException why = reason.get();
        if (why != null) {
            throw why;
        }
    }

    /** Waits that long, or throws the reason as soon as there is one. An interrupt cancels. */
    public void sleep(Duration duration) {
        try {
            if (!cancelled.await(duration.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            cancel();
        }
        check();
    }
}
