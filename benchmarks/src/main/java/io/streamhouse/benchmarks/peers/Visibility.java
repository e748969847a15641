package io.streamhouse.benchmarks.peers;

import static io.streamhouse.benchmarks.Bench.require;
import static java.util.Objects.requireNonNull;

import io.streamhouse.benchmarks.Samples;
import io.streamhouse.e2e.Await;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures from a row's commit, by Postgres's own record of it, to the end of the first query that shows it. The rows of
 * a watched table are committed in the order of their {@code id}, and never changed. The pause between queries and the
 * query's own time count as lag.
 */
final class Visibility {
    private final Session session;
    private final List<String> tables;
    private final Duration pause;
    private final String query;
    private final List<NavigableMap<Long, Long>> firstSeenMicros = new ArrayList<>();

    /** If it is not complete, rows that never showed count with the time that was waited for them. */
    record Lags(Samples millis, boolean complete) {}

    Visibility(Session session, List<String> tables, Duration pause) {
        this.session = session;
        this.tables = tables;
        this.pause = pause;
        this.query = IntStream.range(0, tables.size())
                .mapToObj(index -> "SELECT " + index + ", max(id) FROM " + tables.get(index))
                .collect(Collectors.joining(" UNION ALL "));
        tables.forEach(table -> firstSeenMicros.add(new TreeMap<>()));
    }

    static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    /** Watches the rows that are committed in a span of time, until they have all shown. The load goes on meanwhile. */
    Lags watch(Source source, long fromMicros, long toMicros, Duration limit) {
        while (nowMicros() < toMicros) {
            look();
        }
        List<NavigableMap<Long, Long>> committedMicros = new ArrayList<>();
        try (Session postgres = JdbcSession.to(source.postgres, source.database)) {
            for (String table : tables) {
                NavigableMap<Long, Long> commits = new TreeMap<>();
                postgres.rows(
                                "SELECT * FROM (SELECT id, (extract(epoch FROM pg_xact_commit_timestamp(xmin)) * 1000000)::bigint AS micros FROM "
                                        + table + " WHERE id > 0) commits WHERE micros BETWEEN " + fromMicros + " AND "
                                        + (toMicros - 1))
                        .forEach(row -> commits.put(number(row, 0), number(row, 1)));
                committedMicros.add(commits);
            }
        }
        long deadline = System.nanoTime() + limit.toNanos();
        while (!hasSeen(committedMicros) && System.nanoTime() - deadline < 0) {
            look();
        }
        Samples lags = new Samples();
        long gaveUp = nowMicros();
        for (int index = 0; index < tables.size(); index++) {
            for (Map.Entry<Long, Long> commit : committedMicros.get(index).entrySet()) {
                Map.Entry<Long, Long> seen = firstSeenMicros.get(index).ceilingEntry(commit.getKey());
                lags.add(((seen == null ? gaveUp : seen.getValue()) - commit.getValue()) / 1e3);
            }
        }
        return new Lags(lags, hasSeen(committedMicros));
    }

    private boolean hasSeen(List<NavigableMap<Long, Long>> commits) {
        return IntStream.range(0, tables.size())
                .allMatch(index -> commits.get(index).isEmpty()
                        || firstSeenMicros
                                        .get(index)
                                        .ceilingKey(commits.get(index).lastKey())
                                != null);
    }

    private void look() {
        List<List<@Nullable String>> rows = session.rows(query);
        long now = nowMicros();
        for (List<@Nullable String> row : rows) {
            int index = (int) number(row, 0);
            NavigableMap<Long, Long> seen = firstSeenMicros.get(index);
            require(seen.higherKey(number(row, 1)) == null, tables.get(index) + " went back in time");
            seen.putIfAbsent(number(row, 1), now);
        }
        Await.pause(pause);
    }

    private static long number(List<@Nullable String> row, int column) {
        return Long.parseLong(requireNonNull(row.get(column)));
    }
}
