package io.streamhouse.server.tables;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Temporal queries over the real catalog's history plans, as tables are written and altered. */
class NativeHistoryTest {
    @TempDir
    Path directory;

    @Test
    void aPastStateIsShownInThePresentColumnsAndCanBeRestored() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, gone TEXT); INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'b')");
            String before = " AS OF '" + bench.run("SELECT now()") + "'";
            bench.run("UPDATE t SET v = 11 WHERE id = 1; DELETE FROM t WHERE id = 2; ALTER TABLE t DROP COLUMN gone;"
                    + " ALTER TABLE t RENAME COLUMN v TO w; ALTER TABLE t ADD COLUMN note TEXT DEFAULT 'old'");
            assertThat(bench.run("FROM t ORDER BY id" + before)).isEqualTo("1, 10, old; 2, 20, old");
            assertThat(bench.failure("DELETE FROM t WHERE w = 10" + before)).startsWith("SYNTAX_ERROR");

            bench.run("UPSERT INTO t SELECT * FROM t" + before);
            assertThat(
                            bench.run(
                                    "SELECT id, string_agg(w, '' ORDER BY _valid_from) FROM \"t$history\" GROUP BY 1 ORDER BY 1"))
                    .isEqualTo("1, 101110; 2, 2020");
        }
    }

    @Test
    void aTableWithoutAKeyHasAHistoryOfItsOwnColumns() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run("CREATE TABLE tag (id INT, name TEXT); INSERT INTO tag VALUES (1, 'x'), (1, 'x'), (1, 'y');"
                    + " CREATE TABLE look AS SELECT 1 AS id, now() AS seen; DELETE FROM tag WHERE name = 'x'");
            assertThat(
                            bench.run(
                                    "SELECT t.* FROM look JOIN tag FOR SYSTEM_TIME AS OF seen t ON t.id = look.id ORDER BY ALL"))
                    .isEqualTo("1, x; 1, x; 1, y");
            assertThat(bench.run("SELECT * EXCLUDE (_changed_at) FROM \"tag$changes\" WHERE _change_type <> 'insert'"))
                    .isEqualTo("1, x, delete; 1, x, delete");
            assertThat(bench.failure("FROM \"tag$warm\" AS OF now()")).startsWith("NOT_SUPPORTED");
        }
    }

    @Test
    void aWriteFindsItsOwnRowsInThePresent() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run("CREATE TABLE t (id INT PRIMARY KEY, \"limit\" INT); INSERT INTO t VALUES (1, 10), (2, 20)");
            String before = " AS OF '" + bench.run("SELECT now()") + "'";
            bench.run("UPDATE t SET \"limit\" = 11 WHERE id = 1");
            String restore =
                    "UPDATE t SET \"limit\" = old.limit FROM t old%s WHERE old.id = t.id AND old.limit <> t.limit";

            assertThat(bench.failure(restore.formatted(before))).startsWith("NOT_SUPPORTED: AS OF would also apply");
            assertThat(bench.failure("DELETE FROM t USING t other UNION SELECT 2"))
                    .startsWith("SYNTAX_ERROR");
            assertThat(bench.run(restore.formatted(" FOR SYSTEM_TIME" + before)))
                    .isEqualTo("1");
            assertThat(bench.run("DELETE FROM t USING t a JOIN t b ON a.limit < b.limit WHERE t.id = b.id"))
                    .isEqualTo("1");
            assertThat(bench.run("FROM t")).isEqualTo("1, 10");
        }
    }

    @Test
    void aJoinMayTakeItsTimeFromTheClock() throws SQLException {
        ScheduledExecutorService rounds = Executors.newSingleThreadScheduledExecutor();
        try (Workbench bench = new Workbench(directory)) {
            Future<?> tending = rounds.scheduleWithFixedDelay(
                    () -> bench.tables.round(Runnable::run), 0, NativeTables.PERIOD.toMillis(), TimeUnit.MILLISECONDS);
            bench.run("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10);"
                    + " CREATE TABLE ticket (id INT, closed TIMESTAMPTZ); INSERT INTO ticket VALUES (1, now()), (1, NULL);"
                    + " UPDATE t SET v = 11");

            for (String clock : List.of("now()", "CURRENT_TIMESTAMP", "localtimestamp", "transaction_timestamp()")) {
                assertThat(bench.run("SELECT v FROM ticket JOIN t FOR SYSTEM_TIME AS OF coalesce(closed, " + clock
                                + ") USING (id) ORDER BY v"))
                        .isEqualTo("10; 11");
            }
            assertThat(
                            bench.run(
                                    "SELECT v FROM (SELECT 1 AS id, now() AS asked) JOIN t FOR SYSTEM_TIME AS OF asked USING (id)"))
                    .isEqualTo("11");
            tending.cancel(false);
        } finally {
            rounds.shutdown();
        }
    }

    @Test
    void aTimeMayHaveAZoneHoweverItIsSpelt() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, since TIMESTAMP) WITH (event_time = 'since');"
                            + " UPSERT INTO t VALUES (1, 9, '2031-01-06 09:00'), (1, 10, '2031-01-06 10:00'), (1, 11, '2031-01-06 11:00')");

            for (String time : List.of(
                    "'2031-01-06T10:15Z'",
                    "'2031-01-06 11:15+01:00'",
                    "'2031-01-06 05:15:00.5 -0500'",
                    "TIMESTAMP '2031-01-06 11:15 Europe/Berlin'",
                    "timestamp with time zone '2031-01-06 11:15+01'",
                    "(TIMESTAMP '2031-01-06 11:15:00+01')",
                    "(TIMESTAMP '2031-01-06 12:15:00+01' - INTERVAL 1 HOUR)",
                    "TIMESTAMP '2031-01-06 11:15' AT TIME ZONE 'Europe/Berlin'")) {
                assertThat(bench.run("SELECT v FROM t AS OF " + time)).as(time).isEqualTo("10");
            }
        }
    }

    @Test
    void anEventTimeLeftToItsDefaultBeginsAVersion() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run(
                    "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, since TIMESTAMP DEFAULT now()) WITH (event_time = 'since');"
                            + " INSERT INTO t (id, v) SELECT range, 'a' FROM range(20)");
            String before = " AS OF '" + bench.run("SELECT now()") + "'";
            bench.run("UPSERT INTO t (id, v) VALUES (1, 'b'); UPDATE t SET v = 'c' WHERE id = 1;"
                    + " UPDATE t SET v = 'd', since = since WHERE id = 1; DELETE FROM t WHERE id = 1");

            assertThat(bench.run("SELECT v, count(*), count(DISTINCT since) FROM t GROUP BY v" + before))
                    .isEqualTo("a, 20, 1");
            assertThat(bench.run("SELECT v FROM \"t$history\" WHERE id = 1 ORDER BY since"))
                    .isEqualTo("a; b; d");
        }
    }
}
