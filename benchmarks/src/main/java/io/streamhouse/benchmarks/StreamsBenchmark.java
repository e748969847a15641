package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Appends over the Redis protocol, each answered once it is on disk, and how soon a blocked reader has one. */
final class StreamsBenchmark {
    private static final int IN_FLIGHT = 5000;
    private static final int PAGE = 1000;

    private StreamsBenchmark() {}

    static void run(Bench bench) {
        int rows = bench.sizes.rows;
        String options = " WITH (lake = '" + bench.lake + "')";
        bench.streamhouse.sql("CREATE SCHEMA app; CREATE STREAM app.first" + options + "; CREATE STREAM app.free"
                + options + "; CREATE STREAM app.typed (n BIGINT, page TEXT)" + options + "; CREATE STREAM app.live"
                + options);
        try (RedisClient client = RedisClient.of(bench.streamhouse)) {
            bench.report.add("pipelined appends, just after the start", append(bench, client, "app.first", rows), "/s");
            bench.report.addAtLeast(
                    "pipelined appends, free fields", append(bench, client, "app.free", rows), "/s", 50_000);
            bench.report.addAtLeast(
                    "pipelined appends, with a schema", append(bench, client, "app.typed", rows), "/s", 50_000);
            bench.report.add("replay by a group, with XACK", consume(client, rows), "/s");
            Samples delays = deliver(bench, client);
            bench.report.add("append to blocked reader, median", delays.median(), "ms");
            bench.report.addAtMost("append to blocked reader, p99", delays.percentile(99), "ms", 50);
        }
        List<List<@Nullable String>> sums = bench.streamhouse
                .sql("SELECT count(*), sum(n) FROM app.\"typed$warm\"")
                .rows();
        Bench.require(
                sums.equals(List.of(List.of(Integer.toString(rows), Long.toString(rows * (rows - 1L) / 2)))),
                "The lake has " + sums);
    }

    /** Tiering goes on meanwhile. What it has left at the end is waited for, so that it slows no later measure. */
    private static double append(Bench bench, RedisClient client, String key, int rows) {
        long started = System.nanoTime();
        int sent = 0;
        for (int answered = 0; answered < rows; answered++) {
            if (answered % PAGE == 0) {
                for (; sent < Math.min(rows, answered + IN_FLIGHT); sent++) {
                    client.send(
                            List.of("XADD", key, "*", "n", Integer.toString(sent), "page", "/products/" + sent % 1000));
                }
            }
            requireId(client.read());
        }
        double rate = rows / LargeTransactionBenchmark.seconds(started);
        Bench.require(client.call("XLEN " + key).equals((long) rows), key + " has another length");
        bench.streamhouse.sql("SYNC app TO WARM");
        return rate;
    }

    private static double consume(RedisClient client, int rows) {
        client.call("XGROUP CREATE app.free all 0");
        long started = System.nanoTime();
        for (int next = 0; next < rows; ) {
            List<String> acknowledge = new ArrayList<>(List.of("XACK", "app.free", "all"));
            for (Object entry :
                    entries(client.call("XREADGROUP GROUP all one COUNT " + PAGE + " STREAMS app.free >"))) {
                Bench.require(
                        RedisClient.part(entry, 1, 1).equals(Integer.toString(next++)), "An entry is out of order");
                acknowledge.add((String) RedisClient.part(entry, 0));
            }
            Bench.require(
                    client.send(acknowledge).read().equals(acknowledge.size() - 3L), "Not every entry was pending");
        }
        return rows / LargeTransactionBenchmark.seconds(started);
    }

    /** From the time at which an append was due, so that a slow reply to the one before counts too. */
    private static Samples deliver(Bench bench, RedisClient client) {
        int count = bench.sizes.rate * bench.sizes.seconds;
        long period = TimeUnit.SECONDS.toNanos(1) / bench.sizes.rate;
        try (RedisClient reader = RedisClient.of(bench.streamhouse)) {
            CompletableFuture<Samples> delays =
                    CompletableFuture.supplyAsync(() -> receive(reader, count), task -> new Thread(task).start());
            long started = System.nanoTime();
            for (int sent = 0; sent < count; ) {
                Await.pause(Duration.ofNanos(started + sent * period - System.nanoTime()));
                int first = sent;
                for (; sent < count && started + sent * period - System.nanoTime() <= 0; sent++) {
                    client.send("XADD app.live * due " + (started + sent * period));
                }
                IntStream.range(first, sent).forEach(any -> requireId(client.read()));
            }
            return delays.join();
        }
    }

    private static Samples receive(RedisClient reader, int count) {
        Samples delays = new Samples();
        Object last = "0";
        while (delays.count() < count) {
            List<?> entries = entries(reader.call("XREAD BLOCK 0 STREAMS app.live " + last));
            long now = System.nanoTime();
            for (Object entry : entries) {
                delays.add((now - Long.parseLong((String) RedisClient.part(entry, 1, 1))) / 1e6);
                last = RedisClient.part(entry, 0);
            }
        }
        return delays;
    }

    private static List<?> entries(Object reply) {
        return (List<?>) RedisClient.part(reply, 0, 1);
    }

    private static void requireId(Object reply) {
        if (!(reply instanceof String)) {
            throw new AssertionError("XADD gave " + reply);
        }
    }
}
