package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Distribution;
import io.streamhouse.e2e.Streamhouse;
import java.util.List;

/** From running the command to the first answer. */
final class StartBenchmark {
    private StartBenchmark() {}

    static void run(Sizes sizes, Report report) {
        // This also unpacks the tarball, which is no part of a start.
        Bench.require(Distribution.run("", List.of("--version")).status() == 0, "--version failed");
        Samples fresh = new Samples();
        Samples afterStop = new Samples();
        Samples afterKill = new Samples();
        Samples client = new Samples();
        for (int round = 0; round < sizes.starts; round++) {
            try (Streamhouse streamhouse = fresh.time(() -> answering(Streamhouse.start()))) {
                String printed = client.time(
                                () -> streamhouse.command("sql", "-e", "SELECT 6 * 7 AS n", "--format", "csv"))
                        .out();
                Bench.require(printed.equals("n\r\n42\r\n"), "sql -e printed " + printed);
                Bench.require(streamhouse.stop() == 0, "The server did not stop cleanly");
                afterStop.time(() -> restarted(streamhouse));
                streamhouse.kill();
                afterKill.time(() -> restarted(streamhouse));
            }
        }
        report.addAtMost("ready, new data directory, median", fresh.median() / 1e3, "s", 25);
        report.addAtMost("ready, after a clean stop, median", afterStop.median() / 1e3, "s", 25);
        report.addAtMost("ready, after kill -9, median", afterKill.median() / 1e3, "s", 25);
        report.add("the whole of one sql -e command, median", client.median(), "ms");
    }

    private static Streamhouse restarted(Streamhouse streamhouse) {
        streamhouse.restart();
        return answering(streamhouse);
    }

    private static Streamhouse answering(Streamhouse streamhouse) {
        Bench.require(streamhouse.sql("SELECT count(*) FROM sys.sources").number() == 0, "A new server has sources");
        return streamhouse;
    }
}
