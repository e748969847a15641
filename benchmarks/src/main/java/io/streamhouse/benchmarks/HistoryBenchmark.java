package io.streamhouse.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.e2e.Reply;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** A point-in-time join against DuckDB's own ASOF JOIN, and one key as of a time as its table's history grows tenfold. */
final class HistoryBenchmark {
    private static final int VERSIONS_PER_KEY = 10;
    private static final int EVENTS_PER_VERSION = 5;
    private static final int GROWTH = 10;
    private static final int KEYS_PER_TRANSACTION = 1_000;
    private static final int JOINS = 7;
    private static final int LOOKUPS = 200;
    private static final String JOIN = "SELECT count(*), count(p.cents), sum(p.cents * (e.n % 97)) FROM ";

    private final Bench bench;
    private final int keys;
    private final Random random = new Random(1);

    /** For each round of updates, a time after it and before the next. The first is of the copy. */
    private final List<String> moments = new ArrayList<>();

    private HistoryBenchmark(Bench bench) {
        this.bench = bench;
        this.keys = Math.max(1, bench.sizes.rows / VERSIONS_PER_KEY);
    }

    static void run(Bench bench) {
        new HistoryBenchmark(bench).run();
    }

    private void run() {
        bench.execute(
                "CREATE TABLE price (id bigint PRIMARY KEY, round int, cents bigint)",
                "INSERT INTO price SELECT id, 0, id % 1000 FROM generate_series(1, " + keys + ") id",
                "CREATE TABLE event (n bigint PRIMARY KEY, id bigint, at timestamptz)");
        bench.replicate("past");
        moments.add(now());
        growTo(VERSIONS_PER_KEY);
        bench.execute(
                "SELECT setseed(0.5); INSERT INTO event SELECT n, 1 + floor(random() * %s), '%s'::timestamptz + random() * ('%s'::timestamptz - '%s') FROM generate_series(1, %s) n"
                        .formatted(
                                keys,
                                moments.get(0),
                                now(),
                                moments.get(0),
                                (long) keys * VERSIONS_PER_KEY * EVENTS_PER_VERSION));
        bench.streamhouse.sql("SYNC past TO COLD");
        try (TemporaryDirectory directory = new TemporaryDirectory("streamhouse-benchmark-")) {
            join(directory.path());
        } catch (SQLException | IOException e) {
            throw new IllegalStateException(e);
        }
        double few = lookUp();
        growTo(VERSIONS_PER_KEY * GROWTH);
        bench.streamhouse.sql("SYNC past TO COLD");
        bench.report.addAtMost("one key as of a time, the second against the first", lookUp() / few, "times", 1.5);
    }

    private void growTo(int rounds) {
        while (moments.size() < rounds) {
            bench.execute("""
                    DO $$ BEGIN FOR low IN 1..%1$s BY %2$s LOOP
                      UPDATE price SET round = round + 1, cents = (cents * 31 + id) %% 100000 WHERE id >= low AND id < low + %2$s;
                      COMMIT;
                    END LOOP; END $$""".formatted(keys, KEYS_PER_TRANSACTION));
            moments.add(now());
        }
    }

    private void join(Path directory) throws SQLException, IOException {
        String events = export("SELECT * FROM past.event", directory.resolve("events.parquet"));
        String versions = export("SELECT * FROM past.\"price$history\"", directory.resolve("versions.parquet"));
        Samples ours = new Samples();
        Samples plain = new Samples();
        try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
            for (int run = -1; run < JOINS; run++) {
                List<@Nullable String> expected = (run < 0 ? new Samples() : plain)
                        .time(() -> row(
                                duckdb,
                                JOIN + events + " e ASOF LEFT JOIN " + versions
                                        + " p ON p.id = e.id AND e.at >= p._valid_from"));
                Reply actual = (run < 0 ? new Samples() : ours)
                        .time(() -> bench.streamhouse.sql(JOIN
                                + "past.event e LEFT JOIN past.price FOR SYSTEM_TIME AS OF e.at AS p ON p.id = e.id"));
                Bench.require(
                        actual.rows().equals(List.of(expected)),
                        "The join gave " + actual.rows() + ", and DuckDB's " + expected);
            }
        }
        String sizes =
                Report.figure((double) keys * VERSIONS_PER_KEY * EVENTS_PER_VERSION, "events") + " with " + versions();
        bench.report.add("point-in-time join of " + sizes + ", median", ours.median(), "ms");
        bench.report.add("DuckDB's ASOF JOIN over plain Parquet files, median", plain.median(), "ms");
        bench.report.addAtMost("the first against the second", ours.median() / plain.median(), "times", 1.5);
    }

    private double lookUp() {
        long stored = bench.streamhouse
                .sql("SELECT count(*) FROM past.\"price$history\"")
                .number();
        Bench.require(
                stored == (long) keys * moments.size(), "There are " + stored + " versions, and not " + versions());
        Samples times = new Samples();
        for (int lookup = -LOOKUPS; lookup < LOOKUPS; lookup++) {
            int round = random.nextInt(moments.size());
            String query = "SELECT round, cents FROM past.price FOR SYSTEM_TIME AS OF '" + moments.get(round)
                    + "' WHERE id = " + (1 + random.nextInt(keys));
            long found = (lookup < 0 ? new Samples() : times)
                    .time(() -> bench.streamhouse.sql(query))
                    .number();
            Bench.require(found == round, query + " gave round " + found + " instead of " + round);
        }
        bench.report.addAtMost("one key as of a time among " + versions() + ", median", times.median(), "ms", 50);
        bench.report.add("the same, 99th percentile", times.percentile(99), "ms");
        return times.median();
    }

    private String versions() {
        return Report.figure((double) keys * moments.size(), "versions");
    }

    private String now() {
        return requireNonNull(bench.postgres
                .query(Bench.DATABASE, "SELECT clock_timestamp()")
                .get(0)
                .get(0));
    }

    /** Gives the file as a query names it. */
    private String export(String query, Path file) throws IOException {
        HttpRequest request = bench.streamhouse
                .authorized("/v1/export")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(
                        new ObjectMapper().writeValueAsString(Map.of("query", query))))
                .build();
        int status = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .sendAsync(request, HttpResponse.BodyHandlers.ofFile(file))
                .join()
                .statusCode();
        Bench.require(status == 200, "The export failed with status " + status);
        return "'" + file.toString().replace("'", "''") + "'";
    }

    private static List<@Nullable String> row(Connection duckdb, String query) {
        try (Statement statement = duckdb.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return Arrays.asList(row.getString(1), row.getString(2), row.getString(3));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
