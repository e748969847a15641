package io.streamhouse.benchmarks;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Measures from a row's commit, by Postgres's own record of it, to the end of the first query that shows it. Rows with a
 * positive {@code id} are measured; they are committed in that order and never changed. The pause between queries and
 * the query's own time count as lag.
 */
final class Visibility {
    private static final Duration CATCH_UP_LIMIT = Duration.ofMinutes(5);

    private final Bench bench;
    private final List<String> tables;
    private final Map<String, NavigableMap<Long, Long>> firstSeenMicros = new HashMap<>();

    private Visibility(Bench bench, List<String> tables) {
        this.bench = bench;
        this.tables = tables;
    }

    /** Watches one tier until it shows all that the load wrote. */
    static CompletableFuture<Samples> watch(
            Bench bench, String source, String tier, List<String> tables, Duration pause, Future<?> load) {
        Map<String, String> settings = Map.of("schema", source, "tier", tier);
        return CompletableFuture.supplyAsync(
                () -> new Visibility(bench, tables).watch(settings, pause, load),
                task -> new Thread(task, "watch " + tier).start());
    }

    private Samples watch(Map<String, String> settings, Duration pause, Future<?> load) {
        String query = tables.stream()
                        .map(table -> "SELECT '" + table + "', greatest(0, max(id)) FROM " + table)
                        .collect(Collectors.joining(" UNION ALL "))
                + " ORDER BY 1";
        while (!load.isDone()) {
            look(query, settings);
            Await.pause(pause);
        }
        List<List<@Nullable String>> last = bench.postgres.query(Bench.DATABASE, query);
        long deadline = System.nanoTime() + CATCH_UP_LIMIT.toNanos();
        while (!look(query, settings).equals(last)) {
            Bench.require(System.nanoTime() - deadline < 0, "The last rows never showed with " + settings);
            Await.pause(pause);
        }
        Samples lags = new Samples();
        for (String table : tables) {
            for (List<@Nullable String> row : bench.postgres.query(
                    Bench.DATABASE,
                    "SELECT id, (extract(epoch FROM pg_xact_commit_timestamp(xmin)) * 1000000)::bigint FROM " + table
                            + " WHERE id > 0")) {
                long seen = requireNonNull(
                                requireNonNull(firstSeenMicros.get(table)).ceilingEntry(number(row, 0)))
                        .getValue();
                lags.add((seen - number(row, 1)) / 1e3);
            }
        }
        return lags;
    }

    private List<List<@Nullable String>> look(String query, Map<String, String> settings) {
        List<List<@Nullable String>> rows =
                bench.streamhouse.sql(query, settings).rows();
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        for (List<@Nullable String> row : rows) {
            NavigableMap<Long, Long> seen =
                    firstSeenMicros.computeIfAbsent(requireNonNull(row.get(0)), table -> new TreeMap<>());
            Bench.require(seen.higherKey(number(row, 1)) == null, row.get(0) + " went back in time with " + settings);
            seen.putIfAbsent(number(row, 1), now);
        }
        return rows;
    }

    private static long number(List<@Nullable String> row, int column) {
        return Long.parseLong(requireNonNull(row.get(column)));
    }
}
