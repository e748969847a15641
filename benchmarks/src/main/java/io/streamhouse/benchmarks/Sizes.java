package io.streamhouse.benchmarks;

import io.streamhouse.e2e.faults.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** How large and how long. The defaults are those of the published figures. */
public final class Sizes {
    @Option(
            names = "--rows",
            description =
                    "Rows in the main table. commit-cost also uses ten times as many, and large-transaction five times.")
    int rows = 1_000_000;

    @Option(names = "--seconds", description = "How long each steady load lasts; peers has --window.")
    int seconds = 90;

    @Option(names = "--rate", description = "Source transactions a second.")
    int rate = 500;

    @Option(names = "--tables", description = "Busy tables in peers. small-tables has twice as many.")
    int tables = 100;

    @Option(names = "--commits", description = "Lake commits in upkeep; commit-cost makes 30 at most.")
    int commits = 500;

    @Option(names = "--faults", description = "Faults in recovery. The default is one of each kind.")
    int faults = Fault.values().length;

    @Option(
            names = "--lake",
            split = ",",
            paramLabel = "LAKE",
            description = "The lakes to measure. peers takes the first.")
    List<String> lakes = new ArrayList<>(List.of("iceberg", "paimon"));

    boolean areValid() {
        return IntStream.of(rows, seconds, rate, tables, commits, faults).allMatch(size -> size > 0)
                && !lakes.isEmpty()
                && List.of("iceberg", "paimon").containsAll(lakes);
    }

    public int rows() {
        return rows;
    }

    public int rate() {
        return rate;
    }

    public int tables() {
        return tables;
    }

    public String firstLake() {
        return lakes.get(0);
    }

    Duration duration() {
        return Duration.ofSeconds(seconds);
    }

    @Override
    public String toString() {
        return "--rows " + rows + " --seconds " + seconds + " --rate " + rate + " --tables " + tables + " --commits "
                + commits;
    }
}
