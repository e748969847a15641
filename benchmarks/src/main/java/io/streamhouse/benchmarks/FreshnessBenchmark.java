package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Await;
import io.streamhouse.sandbox.Program;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** pgbench at a fixed offered rate: the first copy, then lag, then queries on the changing tables. */
final class FreshnessBenchmark {
    private static final int ROWS_PER_SCALE = 100_000;
    private static final int PROBES_PER_SECOND = 20;
    private static final int LOOKUPS_PER_ROUND = 10;
    private static final Pattern REACHED = Pattern.compile("tps = ([\\d.]+)");
    private static final String TORN =
            "SELECT (SELECT sum(abalance) FROM bank.pgbench_accounts) - (SELECT sum(bbalance) FROM bank.pgbench_branches)";

    private FreshnessBenchmark() {}

    static void run(Sizes sizes, Report report) {
        try (Bench bench = new Bench(sizes, sizes.lakes.get(0), report)) {
            int scale = Math.max(1, sizes.rows / ROWS_PER_SCALE);
            int rows = scale * ROWS_PER_SCALE;
            bench.postgres.run(Bench.DATABASE, "pgbench", "--initialize", "--quiet", "--scale=" + scale);
            bench.execute(
                    "ALTER TABLE pgbench_history ADD id bigserial PRIMARY KEY",
                    "CREATE TABLE probe (id bigint PRIMARY KEY)");

            long started = System.nanoTime();
            bench.replicate("bank");
            report.add(
                    "first copy of " + Report.figure(rows, "rows") + ", until it can be queried",
                    rows * 1e9 / (System.nanoTime() - started),
                    "rows/s");
            bench.streamhouse.sql("SYNC bank TO WARM");
            report.add("the same, until it is in the lake", rows * 1e9 / (System.nanoTime() - started), "rows/s");

            measureLag(bench);
            measureQueries(bench, rows);
            bench.requireSame(
                    "bank",
                    List.of(
                            "SELECT count(*), sum(abalance), sum(abalance::bigint * (aid % 997)) FROM pgbench_accounts",
                            "SELECT count(*), sum(delta) FROM pgbench_history"));
        }
    }

    private static Program pgbench(Bench bench) {
        return bench.postgres.spawn(
                Bench.DATABASE,
                "pgbench",
                "--no-vacuum",
                "--client=4",
                "--protocol=prepared",
                "--rate=" + bench.sizes.rate,
                "--time=" + bench.sizes.seconds);
    }

    private static void reportRate(Bench bench, Program pgbench, String phase) {
        Matcher reached = REACHED.matcher(pgbench.finish(bench.sizes.duration().plusMinutes(1)));
        Bench.require(reached.find(), "pgbench gave no rate");
        bench.report.add("pgbench rate reached while measuring " + phase, Double.parseDouble(reached.group(1)), "tx/s");
    }

    private static void measureLag(Bench bench) {
        Program pgbench = pgbench(bench);
        CompletableFuture<Double> probes =
                SteadyLoad.start(bench, PROBES_PER_SECOND, number -> "INSERT INTO probe VALUES (" + number + ")");
        CompletableFuture<Samples> hot =
                Visibility.watch(bench, "bank", "hot", List.of("probe"), Duration.ofMillis(20), probes);
        CompletableFuture<Samples> warm =
                Visibility.watch(bench, "bank", "warm", List.of("probe"), Duration.ofMillis(100), probes);
        probes.join();
        reportRate(bench, pgbench, "lag");
        bench.report.add("commit to visible in a query, p50", hot.join().median(), "ms");
        bench.report.addAtMost(
                "commit to visible in a query, p99 of " + hot.join().count(),
                hot.join().percentile(99),
                "ms",
                1_000);
        bench.report.add("commit to visible in the lake, p50", warm.join().median(), "ms");
        bench.report.addAtMost(
                "commit to visible in the lake, p99 of " + warm.join().count(),
                warm.join().percentile(99),
                "ms",
                5_000);
        bench.report.addAtMost(
                "worst warm p99 of any table, by sys.freshness",
                (double) bench.streamhouse
                        .sql("SELECT max(p99_ms) FROM sys.freshness WHERE tier = 'warm'")
                        .number(),
                "ms",
                5_000);
    }

    private static void measureQueries(Bench bench, int rows) {
        Samples aggregates = new Samples();
        Samples lookups = new Samples();
        Random random = new Random(1);
        Program pgbench = pgbench(bench);
        while (pgbench.isAlive()) {
            long count = aggregates
                    .time(() -> bench.streamhouse.sql(
                            "SELECT count(*), sum(abalance), max(abalance) FROM bank.pgbench_accounts"))
                    .number();
            Bench.require(count == rows, "Counted " + count + " accounts");
            Bench.require(bench.streamhouse.sql(TORN).number() == 0, "A query saw part of a transaction");
            for (int lookup = 0; lookup < LOOKUPS_PER_ROUND; lookup++) {
                int key = 1 + random.nextInt(rows);
                long found = lookups.time(() -> bench.streamhouse.sql(
                                "SELECT aid, abalance FROM bank.pgbench_accounts WHERE aid = " + key))
                        .number();
                Bench.require(found == key, "Looked up " + key + " and got " + found);
            }
            Await.pause(Duration.ofMillis(200));
        }
        reportRate(bench, pgbench, "queries");
        bench.report.addAtMost(
                "aggregate over " + Report.figure(rows, "changing rows") + ", p50", aggregates.median(), "ms", 300);
        bench.report.add("the same, p99 of " + aggregates.count(), aggregates.percentile(99), "ms");
        bench.report.add("lookup by key, p50", lookups.median(), "ms");
        bench.report.add("lookup by key, p99 of " + lookups.count(), lookups.percentile(99), "ms");
    }
}
