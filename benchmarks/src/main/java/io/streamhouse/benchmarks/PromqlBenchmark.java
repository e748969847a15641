package io.streamhouse.benchmarks;

import io.streamhouse.e2e.PrometheusClient;
import io.streamhouse.sandbox.Prometheus;
import io.streamhouse.sandbox.RemoteWriteBody;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One query over an hour of counters, here and in a real Prometheus that was sent the same remote writes. */
final class PromqlBenchmark {
    private static final String QUERY = "sum by (job) (rate(m[5m]))";
    private static final int ROWS_FOR_A_SERIES = 100;
    private static final int JOBS = 10;
    private static final int SCRAPE_SECONDS = 15;

    /** An hour, and the five minutes that its first range reaches back. */
    private static final int SCRAPES = 65 * 60 / SCRAPE_SECONDS;

    private static final int SAMPLES_OF_A_WRITE = 10_000;
    private static final int WARM_UP_ROUNDS = 5;
    private static final int ROUNDS = 11;
    private static final double TARGET = 2;

    private PromqlBenchmark() {}

    static void run(Bench bench) {
        int series = Math.max(JOBS, bench.sizes.rows / ROWS_FOR_A_SERIES);
        long end = Instant.now().getEpochSecond();
        try (Prometheus prometheus = Prometheus.start(address -> "")) {
            PrometheusClient theirs = new PrometheusClient(prometheus.url(), "");
            PrometheusClient ours = PrometheusClient.of(bench.streamhouse, "samples");
            ours.write(new RemoteWriteBody());
            bench.streamhouse.sql("ALTER TABLE metrics.samples SET (lake = '" + bench.lake + "')");
            bench.report.add("Remote write, Prometheus", fill(theirs, series, end), "samples/s");
            bench.report.add("Remote write", fill(ours, series, end), "samples/s");
            bench.streamhouse.sql("SYNC metrics TO WARM");
            String hour = "query_range?start=" + (end - 3600) + "&end=" + end;
            Samples first = new Samples();
            first.time(() -> ours.query(hour + "&step=15", QUERY));
            bench.report.add("The first query, on " + series + " series", first.median(), "ms");
            compare(bench, "An hour in steps of 15 s", hour + "&step=15", ours, theirs);
            compare(bench, "An hour in steps of 1 min", hour + "&step=60", ours, theirs);
            compare(bench, "Steps of 15 s, from the lake's files", hour + "&step=15&tier=warm", ours, theirs);
            compare(bench, "One instant", "query?time=" + end, ours, theirs);
        }
    }

    /** A scrape at a time, as it would arrive. No sample lies on the start of a range, where Prometheus 2 and 3 differ. */
    private static double fill(PrometheusClient client, int series, long end) {
        Random random = new Random(1);
        double[] counters = random.doubles(series, 1e6, 2e6).map(Math::rint).toArray();
        long nanos = 0;
        for (int scrape = 0; scrape < SCRAPES; scrape++) {
            long time = (end - (long) (SCRAPES - scrape) * SCRAPE_SECONDS) * 1000 + 1;
            for (int from = 0; from < series; from += SAMPLES_OF_A_WRITE) {
                RemoteWriteBody body = new RemoteWriteBody();
                for (int index = from; index < Math.min(series, from + SAMPLES_OF_A_WRITE); index++) {
                    counters[index] += random.nextInt(100);
                    List<String> labels = List.of(
                            "__name__",
                            "m",
                            "instance",
                            "host-" + index + ".example.com:9100",
                            "job",
                            "job-" + index % JOBS);
                    body.add(labels, time + index % 10_000, 0, counters[index]);
                }
                long started = System.nanoTime();
                client.write(body);
                nanos += System.nanoTime() - started;
            }
        }
        return 1e9 * series * SCRAPES / nanos;
    }

    /** The two take turns, so that both meet the same machine. */
    private static void compare(
            Bench bench, String name, String route, PrometheusClient ours, PrometheusClient theirs) {
        Samples here = new Samples();
        Samples there = new Samples();
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            Map<String, List<Double>> found = (round < 0 ? new Samples() : here).time(() -> ours.query(route, QUERY));
            Map<String, List<Double>> expected =
                    (round < 0 ? new Samples() : there).time(() -> theirs.query(route, QUERY));
            Bench.require(
                    found.size() == JOBS && PrometheusClient.agree(found, expected),
                    name + " gave other values than Prometheus");
        }
        bench.report.add(name + ", Prometheus, p50", there.median(), "ms");
        bench.report.add(name + ", p50", here.median(), "ms");
        bench.report.addAtMost(name, here.median() / there.median(), "times", TARGET);
    }
}
