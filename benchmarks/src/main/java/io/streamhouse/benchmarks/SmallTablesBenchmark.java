package io.streamhouse.benchmarks;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** From CREATE SOURCE until each of very many small tables has answered a query. */
final class SmallTablesBenchmark {
    private static final int ROWS = 100;

    private SmallTablesBenchmark() {}

    static void run(Bench bench) {
        List<String> tables = IntStream.range(0, 2 * bench.sizes.tables)
                .mapToObj(number -> "t" + number)
                .toList();
        tables.forEach(table -> bench.createAccounts(table, ROWS));
        long started = System.nanoTime();
        bench.replicate("small");
        for (String table : tables) {
            long rows =
                    bench.streamhouse.sql("SELECT count(*) FROM small." + table).number();
            Bench.require(rows == ROWS, table + " has " + rows + " rows");
        }
        bench.report.addAtMost(
                tables.size() + " tables of " + ROWS + " rows, until each has answered",
                (System.nanoTime() - started) / 1e9,
                "s",
                120);
        bench.streamhouse.sql("SYNC small TO WARM");
        bench.report.add("the same, until all are in the lake", (System.nanoTime() - started) / 1e9, "s");

        bench.execute(tables.stream()
                .map(table -> "UPDATE " + table + " SET balance = balance + 1;")
                .collect(Collectors.joining()));
        started = System.nanoTime();
        bench.streamhouse.sql("SYNC small");
        bench.report.add(
                "one transaction that updates them all, commit to queryable", (System.nanoTime() - started) / 1e9, "s");
        bench.requireSame("small", tables.stream().map(Bench::summary).toList());
        int slots = bench.postgres
                .query(Bench.DATABASE, "SELECT FROM pg_replication_slots")
                .size();
        Bench.require(slots == 1, "There are " + slots + " slots");
    }
}
