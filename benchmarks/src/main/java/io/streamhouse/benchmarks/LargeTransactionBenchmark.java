package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Reply;
import java.util.List;
import java.util.Map;

/** One transaction with several times more rows than the heap could hold. Running out of heap ends the server. */
final class LargeTransactionBenchmark {
    private static final int HEAP_MIB = 512;

    static final Map<String, String> SMALL_HEAP = Map.of("STREAMHOUSE_JAVA_OPTS", "-Xmx" + HEAP_MIB + "m");

    private LargeTransactionBenchmark() {}

    static void run(Bench bench) {
        long rows = 5L * bench.sizes.rows;
        bench.createAccounts("accounts", 0);
        bench.replicate("bulk");
        bench.streamhouse.sql("SYNC bulk TO WARM");
        bench.report.add("peak resident memory before, with a heap of " + HEAP_MIB + " MiB", peakMib(bench), "MiB");

        bench.execute(
                "INSERT INTO accounts SELECT id, id % 1000, md5(id::text) FROM generate_series(1, " + rows + ") id");
        long committed = System.nanoTime();
        bench.streamhouse.sql("SYNC bulk");
        bench.report.add(
                Report.figure((double) rows, "rows") + " in one transaction, commit to queryable",
                seconds(committed),
                "s");
        bench.streamhouse.sql("SYNC bulk TO WARM");
        bench.report.add("the same, until it is in the lake", seconds(committed), "s");
        bench.report.add("peak resident memory by then", peakMib(bench), "MiB");
        bench.requireSame("bulk", List.of(Bench.summary("accounts")));

        long started = System.nanoTime();
        Reply verdict = bench.streamhouse.sql("VERIFY bulk");
        Bench.require(verdict.column("state").equals(List.of("equal")), "VERIFY gave " + verdict.rows());
        bench.report.add("VERIFY", rows / seconds(started), "rows/s");
        bench.report.add("peak resident memory after VERIFY", peakMib(bench), "MiB");
    }

    static double seconds(long sinceNanos) {
        return (System.nanoTime() - sinceNanos) / 1e9;
    }

    static double peakMib(Bench bench) {
        return ServerProcess.using(bench.streamhouse.dataDirectory()).peakMib();
    }
}
