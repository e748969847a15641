package io.streamhouse.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** How large and how long. The defaults are those of the published figures. */
final class Sizes {
    @Option(
            names = "--rows",
            description =
                    "Rows in the main table. commit-cost also uses ten times as many, and large-transaction five times.")
    int rows = 1_000_000;

    @Option(names = "--seconds", description = "How long each steady load lasts.")
    int seconds = 90;

    @Option(names = "--rate", description = "Source transactions a second.")
    int rate = 500;

    @Option(names = "--tables", description = "Tables in many-tables. small-tables has twice as many.")
    int tables = 100;

    @Option(names = "--commits", description = "Lake commits in upkeep; commit-cost makes 30 at most.")
    int commits = 500;

    @Option(names = "--starts", description = "Starts of each kind in start.")
    int starts = 3;

    @Option(
            names = "--lake",
            split = ",",
            paramLabel = "LAKE",
            description = "The lakes to measure. freshness takes the first.")
    List<String> lakes = new ArrayList<>(List.of("iceberg", "paimon"));

    boolean areValid() {
        return IntStream.of(rows, seconds, rate, tables, commits, starts).allMatch(size -> size > 0)
                && !lakes.isEmpty()
                && List.of("iceberg", "paimon").containsAll(lakes);
    }

    Duration duration() {
        return Duration.ofSeconds(seconds);
    }

    @Override
    public String toString() {
        return "--rows " + rows + " --seconds " + seconds + " --rate " + rate + " --tables " + tables + " --commits "
                + commits + " --starts " + starts;
    }
}
