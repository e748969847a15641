package io.streamhouse.benchmarks.peers;

import io.streamhouse.e2e.Await;
import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** A system that answers queries about a source's rows. */
interface Peer extends AutoCloseable {
    /** The time limit has passed, with this share of the work done. */
    final class NotFinished extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final double share;

        NotFinished(double share) {
            super("not finished");
            this.share = share;
        }
    }

    /** Whatever must be done before the first copy, and is not timed. */
    void prepare(Source source);

    /** Starts the first copy, and returns when it has these rows. */
    void copy(Source.Changes rows);

    /** Returns when it has all that the source has committed, in its lake too if it has one. The source is at rest. */
    void settle();

    /** Has the backlog made while it is paused, and gives the seconds from resuming until it has all of it. */
    double drain(Supplier<Source.Changes> backlog);

    Session connect();

    @Override
    void close();

    /** Waits until the share that is done reaches 1. */
    static void await(Duration limit, DoubleSupplier share) {
        long deadline = System.nanoTime() + limit.toNanos();
        for (double done = share.getAsDouble(); done < 1; done = share.getAsDouble()) {
            if (System.nanoTime() - deadline > 0) {
                throw new NotFinished(done);
            }
            Await.pause(Duration.ofMillis(50));
        }
    }

    static double seconds(Runnable action) {
        long started = System.nanoTime();
        action.run();
        return (System.nanoTime() - started) / 1e9;
    }
}
