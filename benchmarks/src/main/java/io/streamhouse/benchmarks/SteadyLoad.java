package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/** Transactions on a fixed schedule, which does not slow down when Streamhouse does. */
final class SteadyLoad {
    private SteadyLoad() {}

    /** Runs the numbered transactions from 1 on, in order, and gives the rate reached. */
    static CompletableFuture<Double> start(Bench bench, int perSecond, LongFunction<String> transaction) {
        return CompletableFuture.supplyAsync(
                () -> run(bench, perSecond, transaction), task -> new Thread(task, "load").start());
    }

    private static double run(Bench bench, int perSecond, LongFunction<String> transaction) {
        long total = (long) perSecond * bench.sizes.seconds;
        try (Connection connection = bench.postgres.connect(Bench.DATABASE);
                Statement statement = connection.createStatement()) {
            long started = System.nanoTime();
            for (long number = 1; number <= total; number++) {
                Await.pause(Duration.ofNanos(started + number * 1_000_000_000 / perSecond - System.nanoTime()));
                statement.execute(transaction.apply(number));
            }
            return total * 1e9 / (System.nanoTime() - started);
        } catch (SQLException e) {
            throw new IllegalStateException("The load failed", e);
        }
    }
}
