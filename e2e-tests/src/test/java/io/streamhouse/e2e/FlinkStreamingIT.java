package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Streaming jobs through the gateway. */
@Timeout(120)
class FlinkStreamingIT {
    private final Streamhouse house = Shared.streamhouse();
    private FlinkJdbc flink;

    /** A query that runs until it is closed. The driver gives a retraction as any other row. */
    private final class Running implements AutoCloseable {
        private final Statement statement = flink.connection.createStatement();
        private final ResultSet result;

        Running(String query) throws SQLException {
            result = statement.executeQuery(query);
        }

        List<String> take(int count) throws SQLException {
            List<String> rows = new ArrayList<>();
            while (rows.size() < count && result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(String.valueOf(result.getObject(column)).strip());
                }
                rows.add(String.join(" ", row));
            }
            return rows;
        }

        @Override
        public void close() throws SQLException {
            statement.close();
        }
    }

    @BeforeEach
    void connect() throws SQLException {
        flink = new FlinkJdbc(house);
        house.sql("CREATE SCHEMA trail");
        flink.execute("USE trail", "SET 'execution.runtime-mode' = 'streaming'", "SET 'parallelism.default' = '2'");
    }

    @AfterEach
    void drop() throws SQLException {
        flink.close();
        house.sql("DROP SCHEMA trail CASCADE");
    }

    @Test
    void everyStartGivesWhatFollowsItOnce() throws SQLException {
        house.sql("""
                CREATE TABLE trail.t (id INT PRIMARY KEY, v TEXT, unread DATE DEFAULT 'infinity') WITH (warm = '1h');
                INSERT INTO trail.t (id, v) VALUES (1, 'a'), (2, 'b');
                CREATE STREAM trail.s (v TEXT);
                INSERT INTO trail.s VALUES ('old');
                SYNC trail TO WARM""");
        String then = now().replace(' ', 'T') + "Z";
        house.sql("UPDATE trail.t SET v = 'c' WHERE id = 1; DELETE FROM trail.t WHERE id = 2");
        try (Running query = new Running("""
                SELECT 'rows', v FROM t
                UNION ALL SELECT 'as-of', v FROM t /*+ OPTIONS('scan.start' = 'as-of', 'scan.time' = '%1$s') */
                UNION ALL SELECT 'changes', _change_type || ':' || v FROM `t$changes`
                UNION ALL SELECT 'after', _change_type || ':' || v
                    FROM `t$changes` /*+ OPTIONS('scan.changes-after' = '%1$s') */
                UNION ALL SELECT 'latest', v FROM s /*+ OPTIONS('scan.start' = 'latest') */
                UNION ALL SELECT 'warm', v FROM `t$warm` WHERE id = 2""".formatted(then))) {
            List<String> rows = query.take(15);
            assertThat(of("rows", rows)).containsExactly("c");
            assertThat(of("as-of", rows)).containsExactly("a", "b", "a", "c", "b");
            assertThat(of("changes", rows))
                    .containsExactly("insert:a", "insert:b", "update_before:a", "update_after:c", "delete:b");
            assertThat(of("after", rows)).containsExactly("update_before:a", "update_after:c", "delete:b");
            assertThat(of("warm", rows)).containsExactly("b");

            Await.until(
                    "the reader of the stream has begun",
                    () -> house.sql("SELECT count(*) FROM sys.feeds WHERE schema_name = 'trail' AND table_name = 's'")
                                    .number()
                            > 0);
            house.sql("ALTER TABLE trail.t RENAME v TO w; TRUNCATE trail.t; INSERT INTO trail.s VALUES ('new')");
            assertThat(query.take(5))
                    .containsExactlyInAnyOrder("rows c", "as-of c", "changes delete:c", "after delete:c", "latest new");
        }
    }

    @Test
    void aTemporalJoinThatStartsLateEqualsThePointInTimeJoin() throws SQLException {
        house.sql("""
                CREATE TABLE trail.prices (id INT PRIMARY KEY, price INT);
                CREATE TABLE trail.rates (id INT PRIMARY KEY, rate INT, since TIMESTAMP) WITH (event_time = 'since');
                CREATE STREAM trail.clicks (n INT, id INT, seen TIMESTAMP) WITH (event_time = 'seen', lateness = '1h');
                INSERT INTO trail.prices VALUES (1, 10), (2, 20);
                INSERT INTO trail.rates VALUES (1, 3, '2021-01-01'), (2, 5, '2099-01-01');
                UPSERT INTO trail.rates VALUES (1, 2, '2020-01-01'), (2, 4, '2020-01-01')""");
        List<String> changes = List.of(
                "UPDATE trail.prices SET price = price + 1",
                "DELETE FROM trail.prices WHERE id = 2; DELETE FROM trail.rates WHERE id = 1",
                "SYNC trail TO COLD; INSERT INTO trail.prices VALUES (2, 30), (3, 40)",
                "TRUNCATE trail.prices",
                "INSERT INTO trail.prices VALUES (1, 50); INSERT INTO trail.rates VALUES (3, 7, '2020-01-01')");
        changes.forEach(house::sql);
        // The milliseconds on both sides of every change, in no order.
        house.sql("""
                INSERT INTO trail.clicks SELECT row_number() OVER (), id, seen FROM (
                    SELECT DISTINCT k.range + 1 AS id,
                        date_trunc('millisecond', _changed_at::TIMESTAMP) + to_milliseconds(step.range) AS seen
                    FROM trail."prices$changes", range(3) k, range(2) step
                    WHERE _changed_at > (SELECT min(_changed_at) FROM trail."prices$changes"))""");
        String join = """
                SELECT c.n, p.price, r.rate FROM trail.clicks c
                LEFT JOIN trail.%s FOR SYSTEM_TIME AS OF c.seen AS p ON p.id = c.id
                LEFT JOIN trail.%s FOR SYSTEM_TIME AS OF c.seen AS r ON r.id = c.id""";
        List<String> expected = joined(join.formatted("prices", "rates"));
        assertThat(expected).hasSizeGreaterThan(20);
        house.sql("INSERT INTO trail.clicks VALUES (0, 0, '2098-01-01')");

        try (Running query = new Running(
                join.formatted("`prices$versions_utc`", "`rates$versions_utc`").replace("trail.", ""))) {
            assertThat(query.take(expected.size())).containsExactlyInAnyOrderElementsOf(expected);

            house.sql("INSERT INTO trail.clicks VALUES (-1, 1, '2020-01-01'), (-2, 1, '2097-12-31 23:30:00')");
            Await.until(
                    "the one late row is counted",
                    () -> house.sql("SELECT coalesce(sum(late_rows), 0) FROM sys.feeds WHERE table_name = 'clicks'"
                                            + " AND schema_name = 'trail'")
                                    .number()
                            == 1);
            assertThat(house.sql("SELECT sum(missed_entries) FROM sys.feeds WHERE schema_name = 'trail'")
                            .number())
                    .isZero();
        }
    }

    @Test
    void quietTablesStallNeitherAJoinNorAWindow() throws SQLException {
        house.sql("""
                CREATE TABLE trail.prices (id INT PRIMARY KEY, price INT);
                CREATE TABLE trail.rates (id INT PRIMARY KEY, rate INT, since TIMESTAMPTZ) WITH (event_time = 'since');
                CREATE STREAM trail.orders (id INT);
                CREATE STREAM trail.beats (n INT, seen TIMESTAMPTZ) WITH (event_time = 'seen');
                INSERT INTO trail.prices VALUES (1, 10);
                INSERT INTO trail.rates VALUES (1, 5, '2020-01-01');
                INSERT INTO trail.orders VALUES (1);
                INSERT INTO trail.beats VALUES (1, '2031-05-06 10:00:00.900999'), (2, '2031-05-06 10:00:00.999999')""");
        flink.execute(
                "CREATE TEMPORARY TABLE idle WITH ('scan.idle-advance' = '100ms') LIKE beats",
                "CREATE TEMPORARY TABLE probe (at_time AS PROCTIME()) LIKE orders",
                """
                CREATE TEMPORARY TABLE timed (
                    committed TIMESTAMP_LTZ(6) METADATA FROM 'commit-time' VIRTUAL,
                    changed TIMESTAMP_LTZ(3) METADATA FROM 'row-time' VIRTUAL,
                    WATERMARK FOR changed AS SOURCE_WATERMARK()) LIKE prices""");
        try (Running query = new Running("""
                SELECT 'price', p.price FROM orders o
                    JOIN `prices$versions` FOR SYSTEM_TIME AS OF o._arrived_at AS p ON p.id = o.id
                UNION ALL SELECT 'rate', r.rate FROM orders o
                    LEFT JOIN `rates$versions` FOR SYSTEM_TIME AS OF o._arrived_at AS r ON r.id = o.id
                UNION ALL SELECT 'window', sum(n) FROM TABLE(TUMBLE(TABLE idle, DESCRIPTOR(seen), INTERVAL '1' SECOND))
                    GROUP BY window_start, window_end
                UNION ALL SELECT 'lookup', p.id FROM probe o
                    JOIN prices FOR SYSTEM_TIME AS OF o.at_time AS p ON p.id = o.id
                UNION ALL SELECT 'timed', id FROM timed WHERE changed >= committed AND price = 10
                UNION ALL SELECT 'star', * FROM orders""")) {
            assertThat(query.take(6))
                    .containsExactlyInAnyOrder("timed 1", "price 10", "rate 5", "window 3", "lookup 1", "star 1");
            house.sql("""
                    UPDATE trail.prices SET price = 11;
                    UPSERT INTO trail.rates VALUES (1, 7, '2022-01-01');
                    UPSERT INTO trail.rates VALUES (1, 6, '2021-01-01');
                    INSERT INTO trail.orders VALUES (1)""");
            assertThat(query.take(5)).containsExactlyInAnyOrder("timed 1", "price 11", "rate 7", "lookup 1", "star 1");
            house.sql("DELETE FROM trail.rates; INSERT INTO trail.orders VALUES (1)");
            assertThat(query.take(4)).containsExactlyInAnyOrder("price 11", "rate null", "lookup 1", "star 1");

            house.sql("DROP STREAM trail.orders");
            assertThatThrownBy(() -> query.take(1)).hasStackTraceContaining("There is no table");
        }
    }

    @Test
    void whatCannotBeFollowedRightIsRefusedAndBatchKeepsExactTypes() throws SQLException {
        house.sql("""
                CREATE TABLE trail.t (id INT PRIMARY KEY) WITH (history = 'off');
                CREATE STREAM trail.s (seen TIMESTAMP) WITH (event_time = 'seen')""");
        Map.of(
                        "`t$versions`", "keeps no history",
                        "`t$versions` /*+ OPTIONS('scan.start' = 'latest') */", "no version of its unchanged rows",
                        "`s$versions`", "has no primary key",
                        "`t$warm$changes`", "no changes to follow",
                        "t /*+ OPTIONS('scan.start' = 'soon') */", "'scan.start' must be",
                        "t /*+ OPTIONS('scan.start' = 'after') */", "needs 'scan.time'",
                        "t /*+ OPTIONS('scan.start' = 'after', 'scan.time' = 'noon') */", "must be a time")
                .forEach((table, reason) -> assertThatThrownBy(() -> flink.execute("SELECT * FROM " + table))
                        .as(table)
                        .hasStackTraceContaining(reason));

        assertThat(flink.rows("SHOW CREATE TABLE s").toString()).contains("TIMESTAMP(3)", "WATERMARK FOR `seen`");
        flink.execute("SET 'execution.runtime-mode' = 'batch'");
        assertThat(flink.rows("SHOW CREATE TABLE s").toString())
                .contains("TIMESTAMP(6)")
                .doesNotContain("WATERMARK");
    }

    private String now() {
        return house.sql("SELECT strftime(now(), '%Y-%m-%d %H:%M:%S.%f')").value();
    }

    private List<String> joined(String query) {
        return house.sql(query).rows().stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    private static List<String> of(String label, List<String> rows) {
        return rows.stream()
                .map(row -> row.split(" +", 2))
                .filter(words -> words[0].equals(label))
                .map(words -> words[1])
                .toList();
    }
}
