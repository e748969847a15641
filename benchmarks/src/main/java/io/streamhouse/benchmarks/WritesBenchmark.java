package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Reply;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Statements on a native table: some that write every row, and some that write one. */
final class WritesBenchmark {
    private static final int SMALL_STATEMENTS = 300;

    private WritesBenchmark() {}

    static void run(Bench bench) {
        long rows = bench.sizes.rows;
        bench.streamhouse.sql("CREATE SCHEMA app");
        large(
                bench,
                "CREATE TABLE AS",
                "CREATE TABLE app.accounts (PRIMARY KEY (id)) WITH (lake = '" + bench.lake
                        + "') AS SELECT range AS id, 0 AS balance, md5(range::text) AS note FROM range(" + rows + ")");
        large(bench, "UPDATE", "UPDATE app.accounts SET balance = balance + 1");
        large(bench, "INSERT", "INSERT INTO app.accounts SELECT id + " + rows + ", 0, note FROM app.accounts");
        large(bench, "DELETE", "DELETE FROM app.accounts WHERE id >= " + rows);
        bench.report.add("peak resident memory", LargeTransactionBenchmark.peakMib(bench), "MiB");

        bench.streamhouse.sql("SYNC app TO COLD");
        small(
                bench,
                "UPSERT",
                turn -> "UPSERT INTO app.accounts (id, note) VALUES (" + turn % rows + ", 'turn " + turn + "')");
        small(bench, "UPDATE", turn -> "UPDATE app.accounts SET balance = balance + 1 WHERE id = " + turn % rows);
        Reply sums =
                bench.streamhouse.sql("SYNC app TO WARM; SELECT count(*), sum(balance) FROM app.\"accounts$warm\"");
        Bench.require(
                sums.rows().equals(List.of(List.of(Long.toString(rows), Long.toString(rows + SMALL_STATEMENTS)))),
                "The lake has " + sums.rows());
    }

    private static void large(Bench bench, String kind, String statement) {
        long started = System.nanoTime();
        long affected = bench.streamhouse.sql(statement).number();
        Bench.require(affected == bench.sizes.rows, kind + " affected " + affected + " rows");
        bench.report.add(
                kind + " of " + Report.figure((double) affected, "rows"),
                affected / LargeTransactionBenchmark.seconds(started),
                "rows/s");
    }

    private static void small(Bench bench, String kind, IntFunction<String> statement) {
        Samples samples = new Samples();
        IntStream.range(0, SMALL_STATEMENTS)
                .mapToObj(statement)
                .forEach(text -> samples.time(() -> bench.streamhouse.sql(text)));
        bench.report.add(kind + " of one row, median", samples.median(), "ms");
        bench.report.add(kind + " of one row, p99", samples.percentile(99), "ms");
    }
}
