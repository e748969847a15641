package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Reply;
import io.streamhouse.e2e.Streamhouse;
import io.streamhouse.sandbox.Postgres;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fresh product and a fresh Postgres for one benchmark on one lake. */
public final class Bench implements AutoCloseable {
    static final String DATABASE = "postgres";

    final Sizes sizes;
    final Report report;
    final Postgres postgres;
    final Streamhouse streamhouse;
    final String lake;

    Bench(Sizes sizes, String lake, Report report) {
        this(sizes, lake, report, Map.of());
    }

    Bench(Sizes sizes, String lake, Report report, Map<String, String> environment) {
        this.sizes = sizes;
        this.lake = lake;
        this.report = report;
        this.postgres = Postgres.start("track_commit_timestamp=on", "shared_buffers=512MB", "max_wal_size=4GB");
        this.streamhouse = Streamhouse.start(environment);
    }

    void execute(String... statements) {
        postgres.execute(DATABASE, statements);
    }

    /** Makes the source and waits until its tables can be read. */
    void replicate(String source, String... options) {
        Reply tables = streamhouse.replicate(
                source,
                postgres.url(DATABASE),
                Stream.concat(Stream.of("lake = '" + lake + "'"), Stream.of(options))
                        .toArray(String[]::new));
        require(tables.column("state").stream().allMatch("live"::equals), "Not every table is live: " + tables.rows());
    }

    /** A table with keys from 1 to {@code rows}, for {@link #updateAtRandom} and {@link #summary}. */
    void createAccounts(String table, long rows) {
        execute(
                "CREATE TABLE " + table
                        + " AS SELECT id::bigint, id % 1000::bigint AS balance, md5(id::text) AS note FROM generate_series(1, "
                        + rows + ") id",
                "ALTER TABLE " + table + " ADD PRIMARY KEY (id)",
                "VACUUM ANALYZE " + table);
    }

    static String updateAtRandom(String table, long rows, int changes, Random random) {
        return "UPDATE " + table + " SET balance = balance + 1 WHERE id IN ("
                + random.longs(changes, 1, rows + 1).mapToObj(Long::toString).collect(Collectors.joining(",")) + ")";
    }

    /** Reads every row, and changes if a value moves to another key. */
    static String summary(String table) {
        return "SELECT count(*), sum(balance), sum(balance * (id % 997)) FROM " + table;
    }

    /** Requires Postgres's answer from the hot and the warm tier of a source that is at rest. */
    void requireSame(String source, List<String> queries) {
        streamhouse.sql("SYNC " + source + " TO WARM");
        for (String query : queries) {
            List<List<@Nullable String>> expected = postgres.query(DATABASE, query);
            for (String tier : List.of("hot", "warm")) {
                List<List<@Nullable String>> actual = streamhouse
                        .sql(query, Map.of("schema", source, "tier", tier))
                        .rows();
                require(
                        actual.equals(expected),
                        query + " gave " + actual + " on the " + tier + " tier, but " + expected + " in Postgres");
            }
        }
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    @Override
    public void close() {
        try (postgres) {
            streamhouse.close();
        }
    }
}
