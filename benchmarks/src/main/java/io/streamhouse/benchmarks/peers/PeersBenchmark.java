package io.streamhouse.benchmarks.peers;

import static io.streamhouse.benchmarks.Bench.require;

import io.streamhouse.benchmarks.Report;
import io.streamhouse.benchmarks.Sizes;
import io.streamhouse.benchmarks.peers.PeerOptions.Contender;
import io.streamhouse.benchmarks.peers.PeerOptions.Kind;
import io.streamhouse.benchmarks.peers.PeerOptions.Measure;
import io.streamhouse.e2e.Distribution;
import io.streamhouse.sandbox.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs each selected system alone on each selected workload, and prints all results that are saved so far. */
public final class PeersBenchmark {
    private final Sizes sizes;
    private final PeerOptions options;
    private final Report report;
    private final Results results;

    private PeersBenchmark(Sizes sizes, PeerOptions options, Report report) {
        this.sizes = sizes;
        this.options = options;
        this.report = report;
        this.results = new Results(options.results);
    }

    public static void run(Sizes sizes, PeerOptions options, Report report) {
        PeersBenchmark benchmark = new PeersBenchmark(sizes, options, report);
        if (!options.printOnly) {
            options.times.forEach(times -> options.kinds.forEach(kind -> benchmark.run(kind, kind.size(sizes, times))));
        }
        Scoreboard scoreboard = new Scoreboard(benchmark.results.read(), sizes);
        Path chart = options.results.resolve("peers.svg");
        try {
            Files.writeString(chart, Chart.svg(scoreboard.scores()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        System.out.println(
                scoreboard.text() + "\n" + Chart.text(scoreboard.scores()) + "\nThe chart is also in " + chart);
    }

    private void run(Kind kind, long size) {
        List<Contender> contenders = options.contenders.stream()
                .distinct()
                .filter(contender -> !options.selected(contender, kind).isEmpty())
                .toList();
        if (contenders.isEmpty()) {
            return;
        }
        report.attempt(PeerOptions.word(kind) + " " + size, () -> {
            Workload workload = kind.of(size);
            long started = System.nanoTime();
            try (Postgres postgres = Source.serverWith(workload)) {
                System.err.println("  the data took " + Report.figure((System.nanoTime() - started) / 1e9, "s"));
                for (Contender contender : contenders) {
                    String name = PeerOptions.word(contender);
                    report.attempt(name, () -> {
                        try (Source source = Source.in(
                                postgres,
                                workload,
                                name + "_source",
                                contender == contenders.get(contenders.size() - 1))) {
                            trial(
                                    contender,
                                    options.selected(contender, kind),
                                    source,
                                    results.entry(
                                            kind,
                                            size,
                                            Results.system(contender, sizes),
                                            options.profile && contender == Contender.STREAMHOUSE));
                        }
                    });
                }
            }
        });
    }

    private void trial(Contender contender, List<Measure> measures, Source source, Results.Entry entry) {
        // Neither unpacking nor fetching is part of a start.
        if (contender == Contender.STREAMHOUSE) {
            Distribution.executable();
        } else if (contender == Contender.STOCK) {
            StockPeer.build();
        }
        long started = System.nanoTime();
        try (Peer peer = start(contender)) {
            if (measures.contains(Measure.START)) {
                if (peer instanceof StreamhousePeer ours) {
                    require(ours.server.sql("SELECT 6 * 7").number() == 42, "A first query went wrong");
                }
                entry.save(Figure.START, (System.nanoTime() - started) / 1e9, "");
            }
            if (!measures.equals(List.of(Measure.START))) {
                new Trial(options, sizes.rate(), entry, peer, source).run(measures);
            }
            entry.saveCheck(true);
        } catch (Peer.NotFinished late) {
            System.err.println(
                    "  It did not finish in time, so its other measures and the check of its answers are left out.");
        } catch (AssertionError wrong) {
            entry.saveCheck(false);
            throw wrong;
        }
    }

    private Peer start(Contender contender) {
        return switch (contender) {
            case STREAMHOUSE -> new StreamhousePeer(sizes.firstLake());
            case STOCK -> new StockPeer(options.limit(), options.results.resolve("stock.log"));
            case POSTGRES -> new PostgresPeer(options.limit());
            case PARQUET -> new ParquetPeer();
        };
    }
}
