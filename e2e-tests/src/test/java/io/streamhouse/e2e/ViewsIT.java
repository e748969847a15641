package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Materialized views, and what all continuous objects share: their jobs, their failures and CASCADE. */
class ViewsIT {

    private static final String LANES =
            "SELECT aid % 10 AS lane, count(*) AS n, sum(abalance) AS total, min(abalance) AS low,"
                    + " max(abalance) AS high FROM pgbench_accounts GROUP BY aid % 10";

    /** Creates views, and compares each with its query. */
    private record Views(Function<String, Reply> sql, Map<String, String> queries) {
        Views(Function<String, Reply> sql) {
            this(sql, new LinkedHashMap<>());
        }

        void create(String name, String query) {
            sql.apply("CREATE MATERIALIZED VIEW " + name + " AS " + query);
            queries.put(name, query);
        }

        void assertEqual(String name) {
            assertThat(sql.apply("FROM " + name + " ORDER BY ALL").rows())
                    .as(name)
                    .isEqualTo(sql.apply("FROM (" + queries.get(name) + ") ORDER BY ALL")
                            .rows());
        }

        void assertAllEqual() {
            for (String name : queries.keySet()) {
                sql.apply("REFRESH MATERIALIZED VIEW " + name);
                assertEqual(name);
            }
        }
    }

    @Test
    void everyViewEqualsItsQueryAfterAKill() throws IOException {
        try (Replica bank = new Replica()) {
            bank.postgres.run(bank.name, "pgbench", "-iq", "-s", "1");
            bank.write(
                    "DELETE FROM pgbench_accounts WHERE aid % 100 > 19; ALTER TABLE pgbench_history REPLICA IDENTITY FULL");
            bank.start();
            bank.sql("CREATE SCHEMA reports");
            try {
                Views views = new Views(bank::sql);
                try (Program load =
                        bank.postgres.spawn(bank.name, "pgbench", "-n", "-c", "2", "-R", "100", "-T", "900")) {
                    createReports(views);
                    assertNeverTorn(bank);
                    Path lost = state(bank.house, "reports.by_teller");
                    bank.house.kill();
                    Files.writeString(lost, "what a broken disk left");
                    Files.deleteIfExists(Path.of(lost + "-wal"));
                    bank.house.restart();
                    assertNeverTorn(bank);
                    assertThat(load.isAlive()).isTrue();
                }
                bank.write(
                        "DELETE FROM pgbench_accounts WHERE abalance > 4000 OR aid % 10 = 3; DELETE FROM pgbench_tellers WHERE tid = 2");
                Await.untilAsserted(
                        "the view has what Postgres has, unasked",
                        () -> assertThat(bank.sql("FROM reports.lanes ORDER BY 1")
                                        .rows())
                                .isEqualTo(bank.inSource(LANES + " ORDER BY 1")));
                bank.sql("SYNC $source");
                views.assertAllEqual();
                assertThat(Stream.of("lanes", "halves", "books", "by_teller")
                                .map(view -> fills(bank.house, "reports." + view)))
                        .as("only the view whose state was broken has read its tables again")
                        .containsExactly(1L, 1L, 1L, 2L);
                assertFollowsItsSource(bank, views);
                assertThat(bank.refusal("DROP SOURCE $source").code()).isEqualTo("HAS_DEPENDENTS");
                bank.sql("DROP SOURCE $source CASCADE");
                assertThat(bank.house
                                .sql("FROM sys.views WHERE schema_name = 'reports'")
                                .rows())
                        .isEmpty();
            } finally {
                Shared.streamhouse()
                        .sql("DROP SCHEMA reports CASCADE; DROP SOURCE IF EXISTS " + bank.name + " CASCADE");
            }
        }
    }

    private static void createReports(Views views) {
        views.create("reports.lanes", LANES);
        views.create(
                "reports.halves",
                "SELECT lane < 5 AS early, sum(n) AS n, avg(total) AS mean, min(low) AS low FROM reports.lanes GROUP BY 1");
        views.create("reports.books", """
                SELECT bid, bbalance, total FROM pgbench_branches
                JOIN (SELECT bid, sum(tbalance) AS total FROM pgbench_tellers GROUP BY bid) USING (bid)""");
        views.create("reports.by_teller", """
                SELECT t.tid, count(*) AS n, avg(delta) AS mean, max(mtime) AS latest
                FROM pgbench_history h LEFT JOIN pgbench_tellers t ON h.tid = t.tid GROUP BY ALL""");
        views.create(
                "reports.richest", "SELECT aid, abalance FROM pgbench_accounts ORDER BY abalance DESC, aid LIMIT 5");
    }

    /** Each transaction adds the same to a teller and to its branch. */
    private static void assertNeverTorn(Replica bank) {
        Set<String> seen = new HashSet<>();
        Await.until("the view has moved 5 times", () -> {
            List<String> row =
                    bank.sql("SELECT bbalance, total FROM reports.books").rows().get(0);
            if (!row.get(0).equals(row.get(1))) {
                throw new IllegalStateException("half a transaction: " + row);
            }
            seen.add(row.get(0));
            return seen.size() > 5;
        });
    }

    private static void assertFollowsItsSource(Replica bank, Views views) {
        bank.write(
                "ALTER TABLE pgbench_accounts ALTER abalance TYPE bigint; TRUNCATE pgbench_history",
                "UPDATE pgbench_accounts SET abalance = -5000000000 WHERE aid = 1");
        bank.sql("SYNC $source");
        views.assertAllEqual();
        assertThat(bank.sql("SELECT min(low) FROM reports.halves").number()).isEqualTo(-5_000_000_000L);

        String met = "SELECT lag_ms <= sla_ms FROM sys.freshness WHERE table_name = 'halves' AND tier = 'hot'";
        Await.until("an idle rollup is fresh", () -> bank.sql(met).value().equals("true"));
        bank.sql("ALTER SOURCE $source PAUSE");
        Await.until(
                "a rollup of a paused source is stale",
                () -> bank.sql(met).value().equals("false"));
        assertThat(bank.refusal("SET freshness = '2s'; FROM reports.halves").code())
                .isEqualTo("FRESHNESS_NOT_MET");
    }

    private static long fills(Streamhouse house, String view) {
        return house.logs()
                .lines()
                .filter(line -> line.contains(view + " has no state"))
                .count();
    }

    private static Path state(Streamhouse house, String view) {
        String job = house.sql("SELECT name FROM sys.jobs WHERE object_name = '" + view + "'")
                .value();
        Path file = house.dataDirectory().resolve("jobs/" + job.substring(job.indexOf('#') + 1) + "/state.db");
        assertThat(file).exists();
        return file;
    }

    @Test
    void aFailingViewShowsItsCauseHarmsNoOtherAndRecovers() {
        Streamhouse house = Shared.streamhouse();
        Function<String, Reply> sql = statement -> house.sql(statement, Map.of("schema", "kept"));
        house.sql("CREATE SCHEMA kept");
        try {
            sql.apply("""
                    CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, '10'), (2, '20');
                    CREATE STREAM s (n INT); INSERT INTO s VALUES (1), (1), (2);
                    CREATE FUNCTION twice(x INT) RETURNS INT RETURN x * 2""");
            Views views = new Views(sql);
            views.create("parsed", "SELECT sum(twice(CAST(v AS INT))) AS total FROM t");
            views.create("copied", "SELECT * FROM t JOIN s ON id = n");
            views.create("counted", "SELECT count(*) AS n FROM copied");
            views.queries().keySet().forEach(views::assertEqual);
            assertHistoryBeginsFilled(sql);

            sql.apply("INSERT INTO t VALUES (3, 'oops'); INSERT INTO s VALUES (3)");
            String job = "SELECT state, error FROM sys.jobs WHERE object_name = 'kept.parsed'";
            Await.untilAsserted(
                    "the job shows its cause",
                    () -> assertThat(sql.apply(job).rows().toString()).contains("failing", "'oops'"));
            Await.until("the others go on", () -> sql.apply("FROM counted").number() == 4);
            assertThat(sql.apply("FROM parsed").number()).isEqualTo(60);
            assertThat(house.refusal("CREATE MATERIALIZED VIEW kept.never AS SELECT v::INT AS n FROM kept.t"))
                    .hasMessageContaining("'oops'");
            assertThat(house.refusal("FROM kept.never").code()).isEqualTo("TABLE_NOT_FOUND");

            sql.apply("UPDATE t SET v = '5' WHERE id = 3; TRUNCATE s; INSERT INTO s VALUES (2)");
            Await.until("the view is back", () -> sql.apply("FROM parsed").number() == 70);
            views.assertAllEqual();
            assertExplains(sql);
            assertRefuses(house);

            Path state = state(house, "kept.counted");
            sql.apply("DROP STREAM s CASCADE");
            assertThat(sql.apply("SELECT view_name FROM sys.views WHERE schema_name = 'kept'")
                            .value())
                    .isEqualTo("parsed");
            Await.until("a dropped view's state is gone", () -> !Files.exists(state.getParent()));
        } finally {
            house.sql("DROP SCHEMA kept CASCADE");
        }
    }

    private static void assertHistoryBeginsFilled(Function<String, Reply> sql) {
        sql.apply("CREATE MATERIALIZED VIEW past WITH (history = '1d') AS SELECT count(*) AS n FROM t");
        String first = sql.apply("SELECT kept_from FROM sys.history WHERE schema_name = 'kept' AND table_name = 'past'")
                .value();
        assertThat(sql.apply("FROM past FOR SYSTEM_TIME AS OF '" + first + "'").rows())
                .hasToString("[[2]]");
        sql.apply("DROP MATERIALIZED VIEW past");
    }

    private static void assertExplains(Function<String, Reply> sql) {
        assertThat(sql.apply("EXPLAIN MATERIALIZED VIEW copied").column("plan"))
                .containsExactly(
                        "materialized view kept.copied: kept incrementally",
                        "  inner join",
                        "    changes of kept.t (id, v)",
                        "    changes of kept.s (n)");
        assertThat(sql.apply("EXPLAIN CREATE MATERIALIZED VIEW m AS SELECT median(id) FROM t")
                        .value())
                .contains("recomputed every 10s, because median()");
        sql.apply("CREATE MATERIALIZED VIEW clock WITH (refresh = '200ms') AS SELECT now() AS seen");
        assertThat(sql.apply("EXPLAIN FROM clock").column("plan"))
                .last()
                .asString()
                .contains("every 200ms, because now()");
        String first = sql.apply("FROM clock").value();
        Await.until(
                "it is recomputed by itself",
                () -> !sql.apply("FROM clock").value().equals(first));
        sql.apply(
                "ALTER TABLE clock SET (warm = '1m'); DROP MATERIALIZED VIEW clock; DROP MATERIALIZED VIEW IF EXISTS clock");
    }

    private static void assertRefuses(Streamhouse house) {
        Map<String, String> codes = new LinkedHashMap<>();
        codes.put("CREATE MATERIALIZED VIEW x AS SELECT nothing FROM t", "COLUMN_NOT_FOUND");
        codes.put("CREATE MATERIALIZED VIEW x AS SELECT id, v AS id FROM t", "ALREADY_EXISTS");
        codes.put("CREATE MATERIALIZED VIEW x WITH (refresh = 'soon') AS FROM t", "INVALID_OPTION");
        codes.put("CREATE MATERIALIZED VIEW x WITH (colour = 'red') AS FROM t", "INVALID_OPTION");
        codes.put("CREATE MATERIALIZED VIEW t AS FROM s", "ALREADY_EXISTS");
        codes.put("CREATE MATERIALIZED VIEW nowhere.x AS FROM t", "SCHEMA_NOT_FOUND");
        codes.put("DELETE FROM parsed", "TABLE_READ_ONLY");
        codes.put("DROP TABLE parsed", "INVALID_REQUEST");
        codes.put("REFRESH MATERIALIZED VIEW t", "TABLE_NOT_FOUND");
        Stream.of(
                        "DROP TABLE t",
                        "DROP STREAM s",
                        "ALTER TABLE t DROP COLUMN v",
                        "DROP MATERIALIZED VIEW copied",
                        "DROP FUNCTION twice")
                .forEach(statement -> codes.put(statement, "HAS_DEPENDENTS"));
        assertThat(codes)
                .allSatisfy((statement, code) -> assertThat(
                                house.refusal("USE kept; " + statement).code())
                        .as(statement)
                        .isEqualTo(code));
    }
}
