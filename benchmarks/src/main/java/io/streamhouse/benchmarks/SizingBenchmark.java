package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Await;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What a change, a query and a table cost the server in processor time and memory. */
final class SizingBenchmark {
    private static final int WIDE = 20;
    private static final int LOOKUPS = 3_000;
    private static final int SCANS = 200;
    private static final int SMALL_ROWS = 100;

    private final Bench bench;
    private final ServerProcess server;
    private final Random random = new Random(1);

    private SizingBenchmark(Bench bench) {
        this.bench = bench;
        server = ServerProcess.using(bench.streamhouse.dataDirectory());
    }

    static void run(Bench bench) {
        SizingBenchmark sizing = new SizingBenchmark(bench);
        bench.createAccounts("accounts", bench.sizes.rows);
        bench.replicate("bank");
        sizing.changes();
        sizing.queries();
        sizing.tables();
    }

    private void changes() {
        underLoad(number -> update(WIDE));
        double wide = underLoad(number -> update(WIDE));
        double narrow = underLoad(number -> update(1));
        bench.report.add("one row in each transaction", narrow, "cores");
        bench.report.add(WIDE + " rows in each", wide, "cores");
        bench.report.add("each further row", (wide - narrow) * 1e6 / (WIDE - 1) / bench.sizes.rate, "µs");
        bench.requireSame("bank", List.of(Bench.summary("accounts")));
    }

    private String update(int rows) {
        return Bench.updateAtRandom("accounts", bench.sizes.rows, rows, random);
    }

    private void queries() {
        bench.report.add(
                "a lookup by key",
                millisEach(
                        LOOKUPS,
                        () -> "SELECT * FROM bank.accounts WHERE id = " + (1 + random.nextInt(bench.sizes.rows))),
                "ms of a core");
        bench.report.add(
                "an aggregate of all rows", millisEach(SCANS, () -> Bench.summary("bank.accounts")), "ms of a core");
    }

    private double millisEach(int count, Supplier<String> query) {
        double before = 0;
        for (int number = -count; number < count; number++) {
            before = number == 0 ? server.cpuSeconds() : before;
            Bench.require(bench.streamhouse.sql(query.get()).rows().size() == 1, "A query did not give one row");
        }
        return (server.cpuSeconds() - before) * 1e3 / count;
    }

    private void tables() {
        int count = bench.sizes.tables;
        List<String> names =
                IntStream.range(0, count).mapToObj(number -> "t" + number).toList();
        double memory = server.residentMib();
        names.forEach(name -> bench.createAccounts(name, SMALL_ROWS));
        bench.streamhouse.sql("SYNC bank TO WARM");
        LongFunction<String> inTurn =
                number -> Bench.updateAtRandom(names.get((int) (number % count)), SMALL_ROWS, 1, random);
        underLoad(inTurn);
        bench.report.add("one row in each transaction, over " + count + " tables", underLoad(inTurn), "cores");
        bench.report.add("resident memory for each of them", (server.residentMib() - memory) / count, "MiB");
        bench.requireSame("bank", names.stream().map(Bench::summary).toList());
        bench.report.add("all of them at rest", cores(() -> Await.pause(bench.sizes.duration())), "cores");
    }

    private double underLoad(LongFunction<String> transaction) {
        return cores(
                () -> SteadyLoad.start(bench, bench.sizes.rate, transaction).join());
    }

    private double cores(Runnable work) {
        double before = server.cpuSeconds();
        long started = System.nanoTime();
        work.run();
        return (server.cpuSeconds() - before) * 1e9 / (System.nanoTime() - started);
    }
}
