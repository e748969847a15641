package io.streamhouse.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/** The same number of random updates, committed to a table and to one ten times its size. */
final class CommitCostBenchmark {
    private static final int CHANGES = 1_000;
    private static final int WARM_UP_COMMITS = 3;
    private static final int MOST_COMMITS = 30;

    private CommitCostBenchmark() {}

    static void run(Bench bench) {
        Map<String, Long> rows = new LinkedHashMap<>();
        rows.put("small", (long) bench.sizes.rows);
        rows.put("large", 10L * bench.sizes.rows);
        rows.forEach(bench::createAccounts);
        // With so loose an SLA, only SYNC commits.
        bench.replicate("sized", "warm = '1h'");
        bench.streamhouse.sql("SYNC sized TO COLD");

        Random random = new Random(1);
        commit(bench, rows, WARM_UP_COMMITS, random);
        Cost smallBefore = cost(bench, "small");
        Cost largeBefore = cost(bench, "large");
        commit(bench, rows, Math.min(MOST_COMMITS, bench.sizes.commits), random);
        bench.requireSame("sized", rows.keySet().stream().map(Bench::summary).toList());
        Cost small = cost(bench, "small").since(smallBefore);
        Cost large = cost(bench, "large").since(largeBefore);

        report(bench, small, bench.sizes.rows);
        report(bench, large, 10L * bench.sizes.rows);
        bench.report.addAtMost("time, large against small", (double) large.millis() / small.millis(), "times", 2);
        bench.report.add("bytes written, large against small", (double) large.bytes() / small.bytes(), "times");
    }

    /** The tables take turns, so that neither has the warmer JVM, and neither competes with the other. */
    private static void commit(Bench bench, Map<String, Long> rows, int commits, Random random) {
        for (int round = 0; round < commits; round++) {
            rows.forEach((table, count) -> {
                bench.execute(Bench.updateAtRandom(table, count, CHANGES, random));
                bench.streamhouse.sql("SYNC sized TO WARM");
            });
        }
    }

    private static Cost cost(Bench bench, String table) {
        return Cost.read(bench.streamhouse, Cost.COMMITS + " AND table_name = '" + table + "'");
    }

    private static void report(Bench bench, Cost cost, long rows) {
        Bench.require(cost.runs() > 0, "sys.maintenance shows no commit");
        bench.report.row(
                Report.figure(CHANGES, "updates") + " on " + Report.figure((double) rows, "rows") + ", mean of "
                        + cost.runs() + " commits",
                Report.figure((double) cost.millis() / cost.runs(), "ms") + ", "
                        + Report.figure(cost.bytes() / 1024.0 / cost.runs(), "KiB"),
                "");
    }
}
