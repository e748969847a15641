package io.streamhouse.benchmarks.peers;

import static io.streamhouse.benchmarks.Bench.require;

import io.streamhouse.benchmarks.Report;
import io.streamhouse.benchmarks.Samples;
import io.streamhouse.benchmarks.ServerProcess;
import io.streamhouse.benchmarks.peers.PeerOptions.Measure;
import io.streamhouse.e2e.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One system on one workload of one size: the selected measures in turn, and then the check of its answers. */
final class Trial {
    private static final int PROBES_PER_SECOND = 50;
    private static final int ROUNDS_PER_INVARIANT = 5;
    private static final Duration QUERY_POLL = Duration.ofMillis(20);
    private static final Duration LAKE_POLL = Duration.ofMillis(200);

    private final PeerOptions options;
    private final int rate;
    private final Results.Entry results;
    private final Peer peer;
    private final Source source;
    private List<List<@Nullable String>> invariant = List.of();
    private int rounds;

    Trial(PeerOptions options, int rate, Results.Entry results, Peer peer, Source source) {
        this.options = options;
        this.rate = rate;
        this.results = results;
        this.peer = peer;
        this.source = source;
    }

    void run(List<Measure> measures) {
        if (peer instanceof ParquetPeer && options.measures.contains(Measure.DRAIN)) {
            // The others have drained these changes by the time that they are queried.
            source.backlog(options.backlog);
        }
        Source.Changes rows = source.countRows();
        invariant = source.session.rows(source.workload.invariant());
        peer.prepare(source);
        if (peer instanceof ParquetPeer) {
            // The load will leave these files behind.
            requireSameRows();
        } else {
            profiled(Measure.COPY, measures, () -> copy(rows, measures.contains(Measure.COPY)));
        }
        for (Measure measure : measures) {
            switch (measure) {
                case START, COPY -> {}
                case DRAIN -> drain(measures);
                case AGGREGATE -> profiled(measure, measures, this::aggregate);
                case LOOKUP -> profiled(measure, measures, this::lookup);
                case TPCH -> {
                    profiled(measure, measures, this::tpch);
                    requireRightQueries();
                }
                case VISIBLE -> profiled(measure, measures, this::visible);
                case LAKE -> {
                    // A JVM that has just started spends much of two cores on compiling.
                    lake(Figure.LAKE_AT_FIRST);
                    profiled(measure, measures, () -> lake(Figure.LAKE));
                }
                case MEMORY -> results.save(Figure.MEMORY, process().peakMib(), "");
                case IDLE -> idle(measures);
                case RESTART -> restart((StreamhousePeer) peer);
            }
        }
        if (!(peer instanceof ParquetPeer)) {
            requireSameRows();
        }
    }

    private void profiled(Measure measure, List<Measure> selected, Runnable action) {
        Profile profile = startProfile(measure, selected);
        action.run();
        if (profile != null) {
            profile.finish();
        }
    }

    private @Nullable Profile startProfile(Measure measure, List<Measure> selected) {
        return options.profile && selected.contains(measure) && peer instanceof StreamhousePeer
                ? new Profile(
                        process(), options.results.resolve(results.name() + "-" + PeerOptions.word(measure) + ".jfr"))
                : null;
    }

    private ServerProcess process() {
        return peer instanceof StockPeer stock ? stock.process() : ((StreamhousePeer) peer).process();
    }

    private void copy(Source.Changes rows, boolean measured) {
        if (!measured) {
            peer.copy(rows);
            peer.settle();
            return;
        }
        double seconds = rateOf(Figure.COPY, rows::rows, () -> Peer.seconds(() -> peer.copy(rows)));
        if (peer instanceof StockPeer stock) {
            results.save(Figure.COPY_TO_LAKE, rows.rows() / (seconds + Peer.seconds(() -> stock.awaitLake(rows))), "");
        } else if (peer instanceof StreamhousePeer) {
            results.save(Figure.COPY_TO_LAKE, rows.rows() / (seconds + Peer.seconds(peer::settle)), "");
        }
    }

    private double rateOf(Figure figure, LongSupplier rows, DoubleSupplier timed) {
        try {
            double seconds = timed.getAsDouble();
            results.save(figure, rows.getAsLong() / seconds, "");
            return seconds;
        } catch (Peer.NotFinished late) {
            results.save(
                    figure,
                    rows.getAsLong() * late.share / options.limitSeconds,
                    "not finished in " + options.limitSeconds + " s: its rate so far");
            throw late;
        }
    }

    private void drain(List<Measure> measures) {
        peer.settle();
        List<Source.Changes> backlog = new ArrayList<>();
        List<Profile> profiles = new ArrayList<>();
        rateOf(
                Figure.DRAIN,
                () -> backlog.get(0).rows(),
                () -> peer.drain(() -> {
                    backlog.add(source.backlog(options.backlog));
                    Optional.ofNullable(startProfile(Measure.DRAIN, measures)).ifPresent(profiles::add);
                    return backlog.get(0);
                }));
        profiles.forEach(Profile::finish);
        peer.settle();
    }

    private Load load() {
        return source.workload.load(source, rate);
    }

    /** The stock stack does not promise whole transactions. */
    private void requireWholeTransactions(Session session) {
        if (!(peer instanceof StockPeer)) {
            Answers.requireSame(
                    "A query saw part of a transaction: it", session.rows(source.workload.invariant()), invariant);
        }
    }

    /** At rest, so that an engine has loaded its code, and is known to answer, before it must share the cores. */
    private void warmUp(String query) {
        try (Session session = peer.connect()) {
            session.rows(query);
            session.rows(query);
        }
    }

    private void aggregate() {
        warmUp(Pgbench.AGGREGATE);
        String accounts = Long.toString(((Pgbench) source.workload).accounts());
        try (Load load = load();
                Session session = peer.connect()) {
            List<Double> medians = QueryTimes.medians(
                    session,
                    List.of(Pgbench.AGGREGATE),
                    options.window(),
                    answer -> require(accounts.equals(answer.get(0).get(0)), "The aggregate gave " + answer),
                    () -> {
                        if (rounds++ % ROUNDS_PER_INVARIANT == 0) {
                            requireWholeTransactions(session);
                        }
                    });
            results.save(Figure.AGGREGATE, medians.get(0), load.stop());
        } catch (Peer.NotFinished late) {
            results.save(Figure.AGGREGATE, options.limitSeconds * 1e3, "not finished: it takes longer");
            throw late;
        }
    }

    private void lookup() {
        long accounts = ((Pgbench) source.workload).accounts();
        Duration third = options.window().dividedBy(3);
        try (Load load = load()) {
            QueryTimes.lookups(peer, accounts, 0, third);
            Samples flatOut = QueryTimes.lookups(peer, accounts, 0, third);
            Samples paced = QueryTimes.lookups(peer, accounts, options.lookups, third.multipliedBy(2));
            String warning = load.stop();
            results.save(Figure.LOOKUP, paced.percentile(99), warning);
            results.save(Figure.LOOKUP_MEDIAN, paced.median(), "");
            results.save(Figure.LOOKUP_FLAT_OUT, flatOut.percentile(99), "");
            results.save(Figure.LOOKUP_RATE, flatOut.count() * 1e9 / third.toNanos(), "");
        }
    }

    private void tpch() {
        try (Load load = load();
                Session session = peer.connect()) {
            List<Double> medians = QueryTimes.medians(
                    session, Orders.queries(), options.window(), answer -> {}, () -> requireWholeTransactions(session));
            System.err.println(IntStream.range(0, medians.size())
                    .mapToObj(index -> "Q" + (index + 1) + " " + Report.figure(medians.get(index), ""))
                    .collect(Collectors.joining(", ", "  ms: ", "")));
            results.save(
                    Figure.TPCH,
                    Math.exp(medians.stream().mapToDouble(Math::log).average().orElseThrow()),
                    load.stop());
        }
    }

    /** With the source at rest and the lake held back, so that each query reads files, deleted rows and a tail. */
    private void requireRightQueries() {
        if (peer instanceof StreamhousePeer ours) {
            ours.server.sql("ALTER TIERING PAUSE");
            source.backlog(5_000);
            ours.sync();
            try (ParquetPeer export = new ParquetPeer();
                    Session session = ours.connect()) {
                export.prepare(source);
                List<String> queries = Orders.queries();
                for (int index = 0; index < queries.size(); index++) {
                    Answers.requireSame(
                            "TPC-H query " + (index + 1),
                            session.rows(queries.get(index)),
                            export.connect().rows(queries.get(index)));
                }
            }
            ours.server.sql("ALTER TIERING RESUME");
        }
    }

    private void visible() {
        peer.settle();
        warmUp("SELECT max(id) FROM probe");
        try (Load load = load();
                Load probes = Load.ofProbes(source, PROBES_PER_SECOND)) {
            long from = Visibility.nowMicros() + options.window().toNanos() / 5_000;
            long to = from + options.window().toNanos() / 1_000;
            Optional<CompletableFuture<Visibility.Lags>> lake = peer instanceof StreamhousePeer ours
                    ? Optional.of(QueryTimes.inThread(
                            () -> watch(ours::connectToLake, List.of("probe"), LAKE_POLL, from, to)))
                    : Optional.empty();
            Visibility.Lags lags = watch(peer::connect, List.of("probe"), QUERY_POLL, from, to);
            lake.ifPresent(watcher -> save(Figure.LAKE, QueryTimes.join(watcher), ""));
            probes.stop();
            save(Figure.VISIBLE, lags, load.stop());
            results.save(Figure.VISIBLE_MEDIAN, lags.millis().median(), "");
        }
    }

    private void lake(Figure figure) {
        StreamhousePeer ours = (StreamhousePeer) peer;
        try (Load load = load()) {
            long from = Visibility.nowMicros();
            long to = from + 2 * options.window().toNanos() / 1_000;
            Visibility.Lags lags =
                    watch(ours::connectToLake, ((BusyTables) source.workload).watched(), LAKE_POLL, from, to);
            save(figure, lags, load.stop());
        }
    }

    private Visibility.Lags watch(Supplier<Session> connect, List<String> tables, Duration pause, long from, long to) {
        try (Session session = connect.get()) {
            return new Visibility(session, tables, pause).watch(source, from, to, options.limit());
        }
    }

    private void save(Figure figure, Visibility.Lags lags, String warning) {
        results.save(figure, lags.millis().percentile(99), lags.complete() ? warning : "not finished: it takes longer");
    }

    private void idle(List<Measure> measures) {
        peer.settle();
        Await.pause(options.window().dividedBy(3));
        ServerProcess process = process();
        profiled(Measure.IDLE, measures, () -> {
            double before = process.cpuSeconds();
            double seconds = Peer.seconds(
                    () -> Await.pause(options.window().multipliedBy(2).dividedBy(3)));
            results.save(Figure.IDLE, (process.cpuSeconds() - before) / seconds, "");
        });
    }

    /** The load goes on throughout, so being back includes catching up with it. */
    private void restart(StreamhousePeer ours) {
        try (Load load = load()) {
            Await.pause(options.window().dividedBy(5));
            double seconds = Peer.seconds(() -> {
                ours.server.restart();
                ours.sync();
                try (Session session = ours.connect()) {
                    requireWholeTransactions(session);
                }
            });
            results.save(Figure.RESTART, seconds, load.stop());
        }
    }

    private void requireSameRows() {
        peer.settle();
        try (Session session = peer.connect();
                Session lake = peer instanceof StreamhousePeer ours ? ours.connectToLake() : null) {
            for (Table table : source.tables) {
                List<List<@Nullable String>> expected = source.session.rows(table.fingerprint());
                Answers.requireSame("The fingerprint of " + table.name(), session.rows(table.fingerprint()), expected);
                if (lake != null) {
                    Answers.requireSame(
                            "The fingerprint of " + table.name() + " in the lake",
                            lake.rows(table.fingerprint()),
                            expected);
                }
            }
        }
    }
}
