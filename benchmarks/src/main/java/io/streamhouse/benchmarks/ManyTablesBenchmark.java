package io.streamhouse.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Lag of the lake while every one of many tables gets an insert and an update twice a second. */
final class ManyTablesBenchmark {
    private static final int SEED_ROWS = 1_000;
    private static final int WATCHED_TABLES = 10;

    private ManyTablesBenchmark() {}

    static void run(Bench bench) {
        List<String> tables = IntStream.range(0, bench.sizes.tables)
                .mapToObj(number -> "t" + number)
                .toList();
        bench.execute(tables.stream()
                .map(table -> "CREATE TABLE " + table + " (id bigint PRIMARY KEY, balance bigint); INSERT INTO " + table
                        + " SELECT -id, 0 FROM generate_series(1, " + SEED_ROWS + ") id")
                .toArray(String[]::new));
        long started = System.nanoTime();
        bench.replicate("many");
        bench.streamhouse.sql("SYNC many TO WARM");
        bench.report.add(
                "first copy of " + tables.size() + " tables, into the lake", (System.nanoTime() - started) / 1e9, "s");

        // A JVM that has just started spends much of two cores on compiling.
        measure(bench, tables, "just started");
        bench.execute(tables.stream()
                .map(table -> "DELETE FROM " + table + " WHERE id > 0")
                .toArray(String[]::new));
        bench.streamhouse.sql("SYNC many TO WARM");
        measure(bench, tables, "warmed up");
        bench.report.addAtMost(
                "worst warm p99 of any table through both, by sys.freshness",
                (double) bench.streamhouse
                        .sql("SELECT max(p99_ms) FROM sys.freshness WHERE tier = 'warm'")
                        .number(),
                "ms",
                5_000);
        bench.requireSame("many", tables.stream().map(Bench::summary).toList());
    }

    private static void measure(Bench bench, List<String> tables, String phase) {
        Random random = new Random(1);
        CompletableFuture<Double> load = SteadyLoad.start(bench, 2 * tables.size(), number -> {
            String table = tables.get((int) (number % tables.size()));
            return "INSERT INTO " + table + " VALUES (" + number + ", 1); UPDATE " + table
                    + " SET balance = balance + 1 WHERE id = " + (-1 - random.nextInt(SEED_ROWS));
        });
        // Reading every table all the time would itself be most of the load.
        int step = Math.max(1, tables.size() / WATCHED_TABLES);
        List<String> watched = IntStream.iterate(step - 1, index -> index < tables.size(), index -> index + step)
                .mapToObj(tables::get)
                .toList();
        Samples lags = Visibility.watch(bench, "many", "warm", watched, Duration.ofMillis(200), load)
                .join();

        bench.report.add(phase + ", rate reached", load.join(), "tx/s");
        bench.report.add(
                "commit to visible in the lake, " + watched.size() + " of the tables, p50", lags.median(), "ms");
        bench.report.addAtMost("the same, p99 of " + lags.count(), lags.percentile(99), "ms", 5_000);
    }
}
