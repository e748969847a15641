package io.streamhouse.e2e;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for named conditions. */
public final class Await {
    private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("streamhouse.await.seconds", 180));

    private Await() {}

    public static void until(String condition, BooleanSupplier holds) {
        untilAsserted(condition, () -> {
            if (!holds.getAsBoolean()) {
                throw new AssertionError("it does not hold");
            }
        });
    }

    /** Tries again after a failed assertion, a refusal or a broken connection. */
    public static void untilAsserted(String condition, Runnable assertions) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (true) {
            try {
                assertions.run();
                return;
            } catch (AssertionError | Refusal | UncheckedIOException e) {
                if (System.nanoTime() - deadline > 0) {
                    throw new AssertionError("Gave up waiting until " + condition + ": " + e.getMessage(), e);
                }
            }
            pause(Duration.ofMillis(100));
        }
    }

    public static void pause(Duration duration) {
        try {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }
}
