package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The gateway, through Flink's JDBC driver and its SQL client. */
@Timeout(value = 5, unit = TimeUnit.MINUTES) // A job that hangs would hold the driver for ever.
class FlinkSqlIT {
    private static final String EVERY_TYPE = """
            true, -32768, 7, -9223372036854775807, 1.5, -0.25, -1.25, -123456789012.345, -12345678901234567890123456.0123456789,
            'zürich 🙂', '\\x00\\xFF', 'f0000000-0000-4000-8000-00000000000a', '1969-12-31', '23:59:59.000125',
            '1969-12-31 23:59:59.999999', '2031-05-06 07:08:09.000001+02', [1, NULL, 3], ['00:00:01', NULL]""";
    private static final String EVERY_VALUE =
            "true, -32768, 7, -9223372036854775807, 1.5, -0.25, -1.25, -123456789012.345,"
                    + " -12345678901234567890123456.0123456789, zürich 🙂, 00ff, f0000000-0000-4000-8000-00000000000a, 1969-12-31,"
                    + " 23:59:59.000125, 1969-12-31 23:59:59.999999, 2031-05-06 05:08:09.000001, [1, NULL, 3], [00:00:01, NULL]";
    private static final String THROUGH_SERVER = " /*+ OPTIONS('scan.through-server' = 'true') */";

    private final Streamhouse house = Shared.streamhouse();
    private FlinkJdbc flink;

    @BeforeEach
    void connect() throws SQLException {
        flink = new FlinkJdbc(house);
        house.sql("CREATE SCHEMA flink");
        flink.execute("USE flink");
    }

    @AfterEach
    void drop() throws SQLException {
        house.sql("DROP SCHEMA flink CASCADE");
        flink.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void everyTypeIsExactFromFilesThatAreOlderThanTheSchemaAndFromTheTail(String lake) throws SQLException {
        house.sql("""
                CREATE TABLE flink.t (id INT PRIMARY KEY, b BOOLEAN, s SMALLINT, i INT, l BIGINT, r REAL, d DOUBLE,
                  d1 DECIMAL(5, 2), d2 DECIMAL(15, 3), d3 DECIMAL(38, 10), "a b" TEXT, bytes BLOB, u UUID, dt DATE, tm TIME,
                  ts TIMESTAMP, tz TIMESTAMPTZ, ints INT[], times TIME[]) WITH (lake = '%1$s', warm = '1h');
                INSERT INTO flink.t VALUES (1, %2$s), (2, %2$s), (3, %2$s), (4, %2$s);
                INSERT INTO flink.t (id, ints) VALUES (5, NULL), (6, []);
                SYNC flink TO WARM;
                DELETE FROM flink.t WHERE id = 1;
                ALTER TABLE flink.t ALTER i TYPE BIGINT;
                ALTER TABLE flink.t ALTER d1 TYPE DECIMAL(20, 2);
                ALTER TABLE flink.t RENAME l TO big;
                ALTER TABLE flink.t ADD added TEXT DEFAULT 'first';
                UPDATE flink.t SET added = 'second' WHERE id = 3""".formatted(lake, EVERY_TYPE));
        String select = """
                SELECT id, b, s, i, big, r, d, d1, d2, CAST(d3 AS STRING), `a b`, `bytes`, u, dt, tm, CAST(ts AS STRING), CAST(tz AS STRING),
                  CAST(ints AS STRING), CAST(times AS STRING), added FROM t""";
        List<String> expected = List.of(
                "[2, " + EVERY_VALUE + ", first]",
                "[3, " + EVERY_VALUE + ", second]",
                "[4, " + EVERY_VALUE + ", first]",
                "[5, " + "null, ".repeat(18) + "first]",
                "[6, " + "null, ".repeat(16) + "[], null, first]");
        assertThat(flink.rows(select + " UNION ALL " + select + THROUGH_SERVER))
                .map(List::toString)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(expected.stream(), expected.stream()).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void piecesOfFilesAndPushedFiltersGiveWhatTheServerGives(String lake) throws SQLException {
        house.sql("""
                CREATE TABLE flink.t (PRIMARY KEY (id)) WITH (lake = '%s', warm = '1h') AS
                  SELECT range AS id, 'k' || lpad(range::TEXT, 6, '0') AS k, (range / 4)::DECIMAL(20, 2) AS price,
                    TIMESTAMP '2031-01-01' + to_seconds(range) AS seen, CASE WHEN range > 9000 THEN range %% 7 END AS n,
                    sha256(range::TEXT) || sha256('a' || range) || sha256('b' || range) AS padding
                  FROM range(60000);
                SYNC flink TO WARM;
                DELETE FROM flink.t WHERE id %% 11 = 0;
                SYNC flink TO WARM;
                UPDATE flink.t SET n = NULL, k = 'moved' WHERE id %% 1000 = 1""".formatted(lake));
        List<String> filters = List.of(
                "true",
                "id = 59999",
                "id BETWEEN 100 AND 200 OR id BETWEEN 50000 AND 50100",
                "30000 < id AND id < 30002.5",
                "k IN ('k000005', 'k045678', 'moved')",
                "price >= 14000.25 AND n IS NOT NULL",
                "seen < TIMESTAMP '2031-01-01 01:00:00' OR id = 40000",
                "n IS NULL OR n = 6");
        String query = IntStream.range(0, filters.size())
                .mapToObj(
                        index -> "SELECT " + index + " AS f, id, n, price FROM flink.t%1$s WHERE " + filters.get(index))
                .collect(Collectors.joining(
                        " UNION ALL ",
                        "SELECT f, count(*), sum(id), count(n), max(price) FROM (",
                        ") GROUP BY f ORDER BY f"));
        String pieces = " /*+ OPTIONS('scan.split-size' = '1mb', 'scan.parallelism' = '2') */";
        assertThat(flink.rows(query.formatted(pieces)))
                .isEqualTo(house.sql(query.formatted("")).rows());
        if (lake.equals("iceberg")) {
            joinsCountsAndLimits();
        }
    }

    private void joinsCountsAndLimits() throws SQLException {
        String join = "SELECT a.n, count(*), max(b.padding) FROM flink.t a JOIN flink.t b ON a.id = b.id + 1"
                + " WHERE a.n < 3 GROUP BY a.n ORDER BY a.n";
        assertThat(flink.rows(join)).isEqualTo(house.sql(join).rows());
        assertThat(flink.rows("SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM (SELECT id FROM t LIMIT 7))"))
                .containsExactly(List.of("54545", "7"));
    }

    @Test
    void thePastAndTheTiers() throws SQLException {
        house.sql("""
                CREATE TABLE flink.t (id BIGINT PRIMARY KEY, v TEXT) WITH (warm = '1h');
                INSERT INTO flink.t VALUES (1, 'old'), (2, 'kept');
                CREATE TABLE flink.u AS SELECT 'endless' AS v, DATE 'infinity' AS ends;
                SYNC flink TO COLD""");
        String first = now();
        house.sql("UPDATE flink.t SET v = 'middle' WHERE id = 1; SYNC flink TO WARM");
        String second = now();
        house.sql("UPDATE flink.t SET v = 'new' WHERE id = 1");
        assertThat(flink.rows("""
                        SELECT 'first', v FROM (SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '%s') AS x (id, v) WHERE id = 1
                        UNION ALL SELECT 'second', v FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '%s' WHERE id = 1
                        UNION ALL SELECT 'now', v FROM t WHERE id = 1
                        UNION ALL SELECT 'hint', v FROM t /*+ OPTIONS('scan.as-of' = '%sZ') */ WHERE id = 1
                        UNION ALL SELECT 'warm', v FROM `t$warm` WHERE id = 1
                        UNION ALL SELECT 'cold', v FROM `t$cold` WHERE id = 2
                        UNION ALL SELECT 'ended', v FROM `t$history` WHERE _valid_to IS NOT NULL
                        UNION ALL SELECT 'far', v FROM u /*+ OPTIONS('infinities' = 'distant') */ WHERE ends > DATE '9999-01-01'
                        UNION ALL SELECT 'sys', table_name FROM sys.`tables` WHERE schema_name = 'flink'""".formatted(first, second, first.replace(' ', 'T'))))
                .map(row -> String.join(" ", row))
                .containsExactlyInAnyOrder(
                        "first old",
                        "second middle",
                        "now new",
                        "hint old",
                        "warm middle",
                        "cold kept",
                        "ended old",
                        "ended middle",
                        "far endless",
                        "sys t",
                        "sys u");
        assertThat(flink.rows(
                        "SELECT was.v, t.v FROM t JOIN t FOR SYSTEM_TIME AS OF TIMESTAMP '%s' AS was ON was.id = t.id AND was.v <> t.v"
                                .formatted(first)))
                .containsExactly(List.of("old", "new"));
        assertThatThrownBy(() -> flink.rows("SELECT ends FROM u")).hasStackTraceContaining("holds an infinite date");
    }

    private String now() {
        return house.sql("SELECT strftime(now(), '%Y-%m-%d %H:%M:%S.%g')").value();
    }

    @Test
    void lookupsByKeysOtherColumnsAndConstants() throws SQLException {
        house.sql("""
                CREATE TABLE flink.t (id BIGINT PRIMARY KEY, v TEXT, r REAL, d DOUBLE, born DATE, price DECIMAL(9, 2));
                INSERT INTO flink.t VALUES (1, 'new', 0.5, 2, '2031-05-06', 3), (2, 'kept', 1.5, NULL, NULL, NULL)""");
        flink.execute("CREATE TEMPORARY TABLE probe (at_time AS PROCTIME()) LIKE t");
        assertThat(flink.rows("""
                        SELECT p.id, by_key.v, by_real.v, by_constant.v FROM probe p
                        LEFT JOIN t /*+ OPTIONS('lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '10') */
                          FOR SYSTEM_TIME AS OF p.at_time AS by_key ON by_key.id = p.id + 1
                        LEFT JOIN t FOR SYSTEM_TIME AS OF p.at_time AS by_real ON by_real.r = p.r
                        LEFT JOIN t FOR SYSTEM_TIME AS OF p.at_time AS by_constant ON by_constant.v = p.v
                          AND by_constant.id = 1 AND by_constant.d = 2 AND by_constant.r = 0.5
                          AND by_constant.born = DATE '2031-05-06' AND by_constant.price = 3"""))
                .map(List::toString)
                .containsExactlyInAnyOrder("[1, kept, new, new]", "[2, null, kept, null]");
    }

    @Test
    void definitionsReachTheServerAndShowNoToken() throws SQLException {
        flink.execute(
                "CREATE DATABASE flink2",
                "DROP DATABASE flink2",
                "CREATE TABLE `a\"b` (id INT PRIMARY KEY NOT ENFORCED, n TINYINT NOT NULL, gone TIME) WITH ('lake' = 'paimon')",
                "ALTER TABLE `a\"b` RENAME TO t",
                "ALTER TABLE t ADD tags ARRAY<STRING>",
                "ALTER TABLE t DROP gone",
                "ALTER TABLE t MODIFY n BIGINT",
                "ALTER TABLE t RENAME n TO m",
                "ALTER TABLE t SET ('warm' = '9s')",
                "CREATE TABLE twin LIKE t",
                "DROP TABLE twin");
        assertThat(house.sql("SELECT * FROM flink.t").json().path("columns").findValuesAsText("type"))
                .containsExactly("INTEGER", "BIGINT", "VARCHAR[]");
        assertThat(house.sql("SELECT table_name, lake FROM sys.tables WHERE schema_name = 'flink'")
                        .rows())
                .containsExactly(List.of("t", "paimon"));
        Map.of(
                        "CREATE TABLE m (m MAP<INT, INT>)",
                        "which Streamhouse cannot store",
                        "CREATE TABLE k (i INT) WITH ('connector' = 'datagen')",
                        "Use CREATE TEMPORARY TABLE",
                        "CREATE DATABASE `a \"b`",
                        "cannot be the name of a schema",
                        "CREATE VIEW v AS SELECT 1 AS n",
                        "Use CREATE TEMPORARY VIEW",
                        "ALTER TABLE t ADD (x INT, y INT)",
                        "several changes",
                        "SELECT * FROM t /*+ OPTIONS('scan.nothing' = '1') */",
                        "Unsupported options")
                .forEach((statement, reason) ->
                        assertThatThrownBy(() -> flink.execute(statement)).hasStackTraceContaining(reason));
        try (ResultSet schemas = flink.connection.getMetaData().getCatalogs()) {
            assertThat(schemas.next()).isTrue();
            assertThat(schemas.getString(1)).isEqualTo("streamhouse");
        }
        assertThat(flink.rows("SHOW TABLES")).containsExactly(List.of("t"));
        assertThat(flink.rows("SHOW CREATE TABLE t") + " "
                        + flink.rows("EXPLAIN JSON_EXECUTION_PLAN SELECT m FROM t WHERE id = 1"))
                .contains("`m` BIGINT", "filter=[=(id, 1)]", "project=[id, m]")
                .doesNotContain(house.token());
        assertThat(house.logs()).doesNotContain(house.token());
    }

    @Test
    void theSqlClientRunsAScriptAndTypedStatements(@TempDir Path folder) throws IOException {
        house.sql("CREATE TABLE flink.t AS SELECT 'zürich' AS city; SYNC flink TO WARM");
        Path script = Files.writeString(folder.resolve("a script.sql"), """
                CREATE TABLE flink.loud AS SELECT upper(city) AS city FROM flink.`t$warm`;
                SELECT * FROM flink.loud;
                SELECT * FROM flink.missing;
                SELECT 'not ' || 'reached';
                """);
        Distribution.Outcome failed = house.command("flink-sql", "-f", script.toString());
        assertThat(failed.out())
                .as(failed.err())
                .contains("ZÜRICH", "'missing' not found")
                .doesNotContain("not reached");
        assertThat(failed.status()).isEqualTo(1);

        Distribution.Outcome typed = Distribution.run(
                "SELECT char_length(city) * 1111 FROM flink.`t$warm`;\nQUIT;\n",
                List.of(
                        "flink-sql",
                        "--streaming",
                        "--data",
                        house.dataDirectory().toString()));
        assertThat(typed.out()).as(typed.err()).contains("6666", "Received a total of 1 row");
        assertThat(typed.status()).isZero();
    }
}
