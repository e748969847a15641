package io.streamhouse.benchmarks.peers;

import io.streamhouse.benchmarks.Samples;
import io.streamhouse.e2e.Await;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times queries while the source changes, and checks what can be known of their answers meanwhile. */
final class QueryTimes {
    private static final int CLIENTS = 8;
    private static final int LEAST_ROUNDS = 3;
    private static final Duration PAUSE = Duration.ofMillis(200);

    private QueryTimes() {}

    /** Runs one round to warm up, and more until the window has passed. Gives each query's median. */
    static List<Double> medians(
            Session session,
            List<String> queries,
            Duration window,
            Consumer<List<List<@Nullable String>>> checkEach,
            Runnable checkRound) {
        long end = System.nanoTime() + window.toNanos();
        queries.forEach(session::rows);
        List<Samples> times = queries.stream().map(query -> new Samples()).toList();
        for (int round = 0; round < LEAST_ROUNDS || System.nanoTime() - end < 0; round++) {
            for (int index = 0; index < queries.size(); index++) {
                String query = queries.get(index);
                checkEach.accept(times.get(index).time(() -> session.rows(query)));
            }
            checkRound.run();
            Await.pause(PAUSE);
        }
        return times.stream().map(Samples::median).toList();
    }

    /**
     * Lookups of random accounts by 8 clients. At a rate above 0 each is timed from when it was due, so one slow answer
     * also counts against those behind it. At 0, each client asks again as soon as it has its answer.
     */
    static Samples lookups(Peer peer, long accounts, int rate, Duration window) {
        Samples times = new Samples();
        List<Session> sessions = Stream.generate(peer::connect).limit(CLIENTS).toList();
        long started = System.nanoTime();
        long end = started + window.toNanos();
        IntStream.range(0, CLIENTS)
                .mapToObj(client -> inThread(() -> {
                    Random random = new Random(client + (long) CLIENTS * rate);
                    try (Session session = sessions.get(client)) {
                        for (long number = client; System.nanoTime() - end < 0; number += CLIENTS) {
                            long due = rate == 0 ? System.nanoTime() : started + number * 1_000_000_000 / rate;
                            while (due - System.nanoTime() > 0) {
                                LockSupport.parkNanos(due - System.nanoTime());
                            }
                            long key = 1 + random.nextLong(accounts);
                            List<List<@Nullable String>> found = session.rows(Pgbench.LOOKUP + key);
                            times.add((System.nanoTime() - due) / 1e6);
                            if (found.size() != 1
                                    || !Long.toString(key).equals(found.get(0).get(0))) {
                                throw new AssertionError("Looked up " + key + " and got " + found);
                            }
                        }
                    }
                    return client;
                }))
                .toList()
                .forEach(QueryTimes::join);
        return times;
    }

    static <T> CompletableFuture<T> inThread(Supplier<T> client) {
        return CompletableFuture.supplyAsync(client, task -> new Thread(task, "client").start());
    }

    /** A wrong answer stays one. */
    static <T> T join(CompletableFuture<T> client) {
        try {
            return client.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof AssertionError wrong) {
                throw wrong;
            }
            throw e;
        }
    }
}
