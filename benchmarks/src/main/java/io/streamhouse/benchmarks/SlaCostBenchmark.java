package io.streamhouse.benchmarks;

import java.util.List;
import java.util.Random;

/** What commits and upkeep cost for one steady workload under tighter and looser warm SLAs. */
final class SlaCostBenchmark {
    private SlaCostBenchmark() {}

    static void run(Bench bench) {
        bench.createAccounts("accounts", bench.sizes.rows);
        for (String sla : List.of("2s", "5s", "30s")) {
            String source = "warm_" + sla;
            String ofSource = "schema_name = '" + source + "'";
            bench.replicate(source, "warm = '" + sla + "'");
            bench.streamhouse.sql("SYNC " + source + " TO COLD");
            Cost allBefore = Cost.read(bench.streamhouse, ofSource);
            Cost commitsBefore = Cost.read(bench.streamhouse, ofSource + " AND " + Cost.COMMITS);

            Random random = new Random(1);
            double rate = SteadyLoad.start(
                            bench,
                            bench.sizes.rate,
                            number -> Bench.updateAtRandom("accounts", bench.sizes.rows, 1, random))
                    .join();
            long p99 = bench.streamhouse
                    .sql("SELECT p99_ms FROM sys.freshness WHERE tier = 'warm' AND " + ofSource)
                    .number();
            bench.requireSame(source, List.of(Bench.summary("accounts")));

            Cost all = Cost.read(bench.streamhouse, ofSource).since(allBefore);
            Cost commits = Cost.read(bench.streamhouse, ofSource + " AND " + Cost.COMMITS)
                    .since(commitsBefore);
            bench.report.row(
                    "warm = " + sla + ", " + Report.figure(rate, "updates/s") + " for " + bench.sizes.seconds + " s",
                    commits.runs() + " commits, " + all.files() + " files, "
                            + Report.figure(all.bytes() / 1048576.0, "MiB") + ", "
                            + Report.figure(all.millis() / 1e3, "s") + " of work, p99 lag "
                            + Report.figure((double) p99, "ms"),
                    "");
            bench.streamhouse.sql("DROP SOURCE " + source);
        }
    }
}
