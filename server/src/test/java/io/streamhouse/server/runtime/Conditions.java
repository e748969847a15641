package io.streamhouse.server.runtime;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for something by name. */
public final class Conditions {
    private Conditions() {}

    public static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + Duration.ofSeconds(90).toNanos();
        while (!condition.call()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("gave up waiting until " + what);
            }
            Thread.sleep(20);
        }
    }
}
