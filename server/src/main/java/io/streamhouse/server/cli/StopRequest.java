package io.streamhouse.server.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jline.utils.Signals;

/**
 * Turns Ctrl-C, SIGTERM and a closed terminal into a request to stop, in place of the JVM's unordered shutdown hooks.
 * Before {@link #startListening}, and on a second signal, the process ends at once, which loses no more than a crash: nothing.
 */
final class StopRequest {
    private final CountDownLatch requested = new CountDownLatch(1);
    private final AtomicBoolean listening = new AtomicBoolean();

    StopRequest() {
        Signals.register("INT", () -> signalled(130));
        Signals.register("TERM", () -> signalled(143));
        // A terminal that closes may send more than one.
        Signals.register("HUP", this::request);
    }

    private void signalled(int status) {
        if (!listening.getAndSet(false)) {
            Runtime.getRuntime().halt(status);
        }
        request();
    }

    void startListening() {
        listening.set(true);
    }

    void request() {
        requested.countDown();
    }

    void await() throws InterruptedException {
        requested.await();
    }

    /** Whether a stop was requested within this time. */
    boolean await(Duration limit) throws InterruptedException {
        return requested.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
