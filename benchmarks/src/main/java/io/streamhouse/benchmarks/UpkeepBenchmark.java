package io.streamhouse.benchmarks;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Reply;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a lake table stays in shape through many commits of random updates. */
final class UpkeepBenchmark {
    private static final int CHANGES = 1_000;
    private static final int READINGS = 5;
    private static final int WARM_UP_SCANS = 5;
    private static final int SCANS = 21;
    /** Where Iceberg and Paimon keep what is not rows. */
    private static final List<String> METADATA_FOLDERS = List.of("metadata", "snapshot", "manifest", "schema", "tag");

    private UpkeepBenchmark() {}

    static void run(Bench bench) {
        int commits = bench.sizes.commits;
        bench.createAccounts("accounts", bench.sizes.rows);
        bench.replicate("worn", "warm = '1h'");
        bench.streamhouse.sql("SYNC worn TO WARM");
        Random random = new Random(1);
        long started = System.nanoTime();
        for (int commit = 1; commit <= commits; commit++) {
            bench.execute(Bench.updateAtRandom("accounts", bench.sizes.rows, CHANGES, random));
            bench.streamhouse.sql("SYNC worn TO WARM");
            if (commit % Math.max(1, commits / READINGS) == 0) {
                bench.report.row(
                        "after " + commit + " commits, in " + Report.figure((System.nanoTime() - started) / 1e9, "s"),
                        shape(bench),
                        "");
            }
        }

        bench.replicate("fresh", "warm = '1h'");
        bench.streamhouse.sql("SYNC fresh TO COLD");
        Samples worn = new Samples();
        Samples fresh = new Samples();
        for (int scan = -WARM_UP_SCANS; scan < SCANS; scan++) {
            Reply wornAnswer = (scan < 0 ? new Samples() : worn)
                    .time(() -> bench.streamhouse.sql(Bench.summary("worn.\"accounts$warm\"")));
            Reply freshAnswer = (scan < 0 ? new Samples() : fresh)
                    .time(() -> bench.streamhouse.sql(Bench.summary("fresh.\"accounts$warm\"")));
            Bench.require(wornAnswer.rows().equals(freshAnswer.rows()), "The two copies differ");
        }
        bench.requireSame("worn", List.of(Bench.summary("accounts")));
        bench.report.add("scan after the commits, median", worn.median(), "ms");
        bench.report.add("scan of a freshly written copy, median", fresh.median(), "ms");
        bench.report.addAtMost("the first against the second", worn.median() / fresh.median(), "times", 1.5);
    }

    private static String shape(Bench bench) {
        List<@Nullable String> table = bench.streamhouse
                .sql("SELECT data_files, delete_files, warm_location FROM sys.tables WHERE schema_name = 'worn'")
                .rows()
                .get(0);
        Path location = Path.of(requireNonNull(table.get(2)).replaceFirst("^file:", ""));
        List<Long> metadata = METADATA_FOLDERS.stream()
                .flatMap(folder -> sizes(location.resolve(folder).toFile()))
                .toList();
        Bench.require(!metadata.isEmpty(), "Found no metadata in " + location);
        return table.get(0) + " data and " + table.get(1) + " delete files live, "
                + sizes(location.toFile()).count() + " files on disk, "
                + Report.figure(metadata.stream().mapToLong(Long::longValue).sum() / 1024.0, "KiB") + " of metadata";
    }

    /** Unlike {@code Files.walk}, this does not fail when upkeep removes a file meanwhile. */
    private static Stream<Long> sizes(File file) {
        File[] children = file.listFiles();
        return children != null
                ? Stream.of(children).flatMap(UpkeepBenchmark::sizes)
                : file.isFile() ? Stream.of(file.length()) : Stream.empty();
    }
}
