package io.streamhouse.benchmarks;

import static java.util.Objects.requireNonNull;

import io.streamhouse.benchmarks.peers.PeerOptions;
import io.streamhouse.benchmarks.peers.PeersBenchmark;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The {@code benchmarks/run} command. */
@Command(
        name = "benchmarks/run",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        showDefaultValues = true,
        description =
                "Measures the packaged product against a real Postgres, and checks its answers. The exit status is 1 if an answer is wrong; a missed target is only marked.",
        footer = {
            "%nExamples:",
            "  benchmarks/run peers --times 1 --measure copy,drain",
            "  benchmarks/run --rows 100000 --seconds 10 --tables 10 --commits 10"
        })
public final class Main implements Callable<Integer> {
    private static final Map<String, BiConsumer<Sizes, Report>> BENCHMARKS = new LinkedHashMap<>();

    private static final PeerOptions PEERS = new PeerOptions();

    static {
        BENCHMARKS.put("peers", (sizes, report) -> PeersBenchmark.run(sizes, PEERS, report));
        BENCHMARKS.put("load", LoadBenchmark::run);
        BENCHMARKS.put("small-tables", perLake(SmallTablesBenchmark::run));
        BENCHMARKS.put(
                "large-transaction", perLake(LargeTransactionBenchmark::run, LargeTransactionBenchmark.SMALL_HEAP));
        BENCHMARKS.put("writes", perLake(WritesBenchmark::run, LargeTransactionBenchmark.SMALL_HEAP));
        BENCHMARKS.put("streams", perLake(StreamsBenchmark::run));
        BENCHMARKS.put("delivery", perLake(DeliveryBenchmark::run));
        BENCHMARKS.put("policy", perLake(PolicyBenchmark::run));
        BENCHMARKS.put("kql", perLake(KqlBenchmark::run));
        BENCHMARKS.put("promql", perLake(PromqlBenchmark::run));
        BENCHMARKS.put("trino", perLake(TrinoBenchmark::run));
        BENCHMARKS.put("commit-cost", perLake(CommitCostBenchmark::run));
        BENCHMARKS.put("upkeep", perLake(UpkeepBenchmark::run));
        BENCHMARKS.put("history", perLake(HistoryBenchmark::run));
        BENCHMARKS.put("views", perLake(ViewsBenchmark::run));
        BENCHMARKS.put("sla-cost", perLake(SlaCostBenchmark::run));
        BENCHMARKS.put("sizing", perLake(SizingBenchmark::run));
        BENCHMARKS.put("recovery", RecoveryBenchmark::run);
    }

    @Parameters(
            paramLabel = "NAME",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description =
                    "peers, load, small-tables, large-transaction, writes, streams, delivery, trino, policy, kql, promql, commit-cost, upkeep, history, recovery, sizing, views or sla-cost. Default: all.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private final Sizes sizes = new Sizes();

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .addMixin("peers", PEERS)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    private static BiConsumer<Sizes, Report> perLake(Consumer<Bench> benchmark) {
        return perLake(benchmark, Map.of());
    }

    private static BiConsumer<Sizes, Report> perLake(Consumer<Bench> benchmark, Map<String, String> environment) {
        return (sizes, report) -> sizes.lakes.forEach(lake -> report.attempt(lake, () -> {
            try (Bench bench = new Bench(sizes, lake, report, environment)) {
                benchmark.accept(bench);
            }
        }));
    }

    @Override
    public Integer call() {
        if (!BENCHMARKS.keySet().containsAll(names) || !sizes.areValid() || !PEERS.areValid()) {
            System.err.println("Error: the benchmarks are " + String.join(", ", BENCHMARKS.keySet())
                    + "; the lakes are iceberg and paimon; sizes are above 0; --times is 1 or 10.");
            return 2;
        }
        Report report = new Report();
        for (String name : names.isEmpty() ? BENCHMARKS.keySet() : names) {
            report.attempt(name, () -> requireNonNull(BENCHMARKS.get(name)).accept(sizes, report));
        }
        report.print(sizes);
        return report.hasFailures() ? 1 : 0;
    }
}
