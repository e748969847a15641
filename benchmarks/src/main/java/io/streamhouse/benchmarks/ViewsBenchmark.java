package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Reply;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * How far views are behind Postgres: one alone, then twenty views and reflexes at once. Each transaction adds 1 to a balance, so a
 * view's total says which transactions it has. Lag runs from before a transaction is sent to the end of the first query that shows it.
 */
final class ViewsBenchmark {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final double TARGET_MILLIS = 2_000;
    private static final int OBJECTS = 20;
    private static final int REFLEXES = 5;
    /** A reflex fires for one account in so many. */
    private static final int REFLEX_SHARE = 200;

    private final Bench bench;
    private final Map<String, String> views = new LinkedHashMap<>();
    private final Random random = new Random(1);
    private final long[] firings = new long[REFLEX_SHARE];

    private ViewsBenchmark(Bench bench) {
        this.bench = bench;
    }

    static void run(Bench bench) {
        new ViewsBenchmark(bench).measure();
    }

    private void measure() {
        bench.createAccounts("accounts", bench.sizes.rows);
        bench.execute(
                "CREATE TABLE regions AS SELECT lane::bigint, 'region ' || lane % 7 AS region FROM generate_series(0, 99) lane",
                "ALTER TABLE regions ADD PRIMARY KEY (lane)");
        bench.replicate("bank");
        sql("CREATE SCHEMA reports");
        Samples filling = new Samples();
        filling.time(() -> create("lanes", """
                SELECT id % 100 AS lane, count(*) AS n, sum(balance) AS total, avg(balance) AS mean, min(balance) AS low,
                    max(balance) AS high FROM bank.accounts GROUP BY 1"""));
        bench.report.add("first fill of an aggregate", bench.sizes.rows * 1e3 / filling.median(), "rows/s");
        underLoad("alone", List.of("lanes"));

        create(
                "joined",
                "SELECT region, sum(balance) AS total FROM bank.accounts JOIN bank.regions ON id % 100 = lane GROUP BY 1");
        create(
                "rollup",
                "SELECT lane % 10 AS tenth, sum(total) AS total, max(high) AS high FROM reports.lanes GROUP BY 1");
        for (int number = views.size(); number < OBJECTS - REFLEXES; number++) {
            create(
                    "v" + number,
                    "SELECT id % " + (number * 10) + " AS lane, sum(balance) AS total, "
                            + List.of("count(*)", "avg(balance)", "max(balance)")
                                    .get(number % 3) + " AS other FROM bank.accounts GROUP BY 1");
        }
        for (int number = 0; number < REFLEXES; number++) {
            sql("CREATE REFLEX r" + number + " ON bank.accounts WHEN id % " + REFLEX_SHARE + " = " + number
                    + " THEN INSERT INTO reports.alerts" + number);
        }
        Arrays.fill(firings, 0);
        underLoad(
                "among " + views.size() + " views and " + REFLEXES + " reflexes", List.of("lanes", "joined", "rollup"));
        for (int number = 0; number < REFLEXES; number++) {
            String count = "SELECT count(*) FROM reports.alerts" + number;
            long expected = firings[number];
            Await.until(count + " gives " + expected, () -> sql(count).number() == expected);
        }
    }

    private Reply create(String name, String query) {
        views.put(name, query);
        return sql("CREATE MATERIALIZED VIEW reports." + name + " AS " + query);
    }

    private void underLoad(String phase, List<String> watched) {
        int total = bench.sizes.rate * bench.sizes.seconds;
        AtomicLongArray sentNanos = new AtomicLongArray(total + 1);
        long before = total(watched.get(0));
        List<CompletableFuture<Samples>> watches = watched.stream()
                .map(view -> CompletableFuture.supplyAsync(
                        () -> watch(view, before, sentNanos), task -> new Thread(task, view).start()))
                .toList();
        double rate = SteadyLoad.start(bench, bench.sizes.rate, number -> {
                    int id = 1 + random.nextInt(bench.sizes.rows);
                    firings[id % REFLEX_SHARE]++;
                    sentNanos.set((int) number, System.nanoTime());
                    return "UPDATE accounts SET balance = balance + 1 WHERE id = " + id;
                })
                .join();
        bench.report.add(phase + ": load", rate, "transactions/s");
        for (int at = 0; at < watched.size(); at++) {
            Samples lag = watches.get(at).join();
            bench.report.add(phase + ": " + watched.get(at) + ", p50 lag", lag.median(), "ms");
            bench.report.addAtMost(
                    phase + ": " + watched.get(at) + ", p99 lag", lag.percentile(99), "ms", TARGET_MILLIS);
        }
        sql("SYNC bank");
        views.forEach((name, query) -> {
            sql("REFRESH MATERIALIZED VIEW reports." + name);
            Bench.require(
                    sql("FROM reports." + name + " ORDER BY 1")
                            .rows()
                            .equals(sql(query + " ORDER BY 1").rows()),
                    "The view " + name + " differs from its query");
        });
    }

    private Samples watch(String view, long before, AtomicLongArray sentNanos) {
        Samples lag = new Samples();
        long deadline =
                System.nanoTime() + bench.sizes.duration().plus(PATIENCE).toNanos();
        for (int seen = 0; seen < sentNanos.length() - 1; Await.pause(POLL)) {
            long shown = total(view) - before;
            long now = System.nanoTime();
            Bench.require(shown >= seen && now - deadline < 0, "The view " + view + " went back, or did not catch up");
            while (seen < shown) {
                seen++;
                lag.add((now - sentNanos.get(seen)) / 1e6);
            }
        }
        return lag;
    }

    private long total(String view) {
        return sql("SELECT sum(total) FROM reports." + view).number();
    }

    private Reply sql(String statement) {
        return bench.streamhouse.sql(statement);
    }
}
