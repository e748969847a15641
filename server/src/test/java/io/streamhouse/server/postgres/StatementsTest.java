package io.streamhouse.server.postgres;

import static io.streamhouse.server.postgres.Port.rows;
import static io.streamhouse.server.postgres.Port.state;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements, values and transaction blocks, through real clients. */
class StatementsTest {
    @TempDir
    static Path directory;

    private static Port port;

    @AfterAll
    static void stop() throws IOException, SQLException {
        port.close();
    }

    @BeforeAll
    static void start() throws IOException {
        port = new Port(directory);
    }

    @Test
    void valuesPrintAsInPostgres() throws SQLException {
        assertThat(printed("""
SELECT 9.50, true, NULL, 1e15::DOUBLE, 100::DOUBLE, 0.00001::DOUBLE, 1234567::REAL, '-inf'::DOUBLE, 'a'::BLOB""", """
SELECT DATE '0044-03-15 (BC)', TIMESTAMPTZ '2031-05-06 10:15:00.5+02', TIMESTAMP 'infinity', TIME '10:00', DATE '12345-01-01'""", """
SELECT INTERVAL '14 months 3 days 100 hours 0.25 seconds', INTERVAL '-1 day' + INTERVAL '10 seconds', INTERVAL '0 days', INTERVAL '-0.5 seconds'""", """
SELECT ['a b', NULL, 'null', '', 'q"\\', 'é'], [1, 2], {'a': [1]}, sum(1)""")).isEqualTo("""
9.50|t|null|1e+15|100|1e-05|1.234567e+06|-Infinity|\\x61
0044-03-15 BC|2031-05-06 08:15:00.5+00|infinity|10:00:00|12345-01-01
1 year 2 mons 3 days 100:00:00.25|-1 days +00:00:10|00:00:00|-00:00:00.5
{"a b",NULL,"null","","q\\"\\\\",é}|{1,2}|{"a":[1]}|1""");
    }

    private static String printed(String... queries) throws SQLException {
        StringJoiner lines = new StringJoiner("\n");
        try (Connection connection = port.connect("preferQueryMode=simple")) {
            for (String query : queries) {
                lines.add(rows(connection, query).replace(", ", "|"));
            }
        }
        return lines.toString();
    }

    @Test
    void writesAreTaggedWithTheirCounts() throws SQLException {
        assertThat(printed(
                        "USE app",
                        "CREATE TABLE tags (id INT PRIMARY KEY, n INT)",
                        "INSERT INTO tags VALUES (1, 1), (2, 2), (3, 3)",
                        "UPDATE tags SET n = 0 WHERE id > 1",
                        "DELETE FROM tags WHERE id = 1",
                        ";",
                        "SELECT * FROM tags ORDER BY id"))
                .isEqualTo("0\n0\n3\n2\n1\n0\n2|0; 3|0");
    }

    /** A threshold of -1 makes the driver describe each statement first, and use the binary forms. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, -1})
    void parametersOfEveryTypeComeBackUnchanged(int threshold) throws SQLException {
        String table = "app.typed" + (threshold + 1);
        List<Object> values = List.of(
                -7L,
                -3,
                true,
                1.5f,
                -1e-300,
                new BigDecimal("-120000.0050"),
                "'); DROP TABLE x; -- $1 \\' \uD83D\uDE00",
                UUID.fromString("f0000000-0000-4000-8000-000000000001"),
                LocalDate.of(1931, 5, 6),
                LocalTime.of(1, 2, 3, 4_000),
                LocalDateTime.of(1999, 12, 31, 23, 59, 59, 1_000),
                OffsetDateTime.parse("2031-05-06T07:08:09Z"));
        try (Connection connection = port.connect("prepareThreshold=" + threshold)) {
            rows(
                    connection,
                    "CREATE TABLE " + table
                            + " (id BIGINT PRIMARY KEY, i INT, b BOOLEAN, r REAL, d DOUBLE, n DECIMAL(12,4), s VARCHAR, u UUID, dt DATE, t TIME, ts TIMESTAMP, tz TIMESTAMPTZ, bytes BLOB, list VARCHAR[], old DATE)");
            byte[] bytes = {0, '\\', 'x', '\'', -1};
            String[] list = {"a,\"b\\", null, "NULL", ""};
            PreparedStatement insert =
                    connection.prepareStatement("UPSERT INTO " + table + " VALUES (?" + ", ?".repeat(14) + ")");
            PreparedStatement select = connection.prepareStatement(
                    "SELECT *, 1-? FROM " + table + " WHERE id = ? AND s = ? AND i = ANY(?) AND old = ? LIMIT ?");
            for (int round = 0; round < 3; round++) {
                for (int index = 0; index < values.size(); index++) {
                    insert.setObject(index + 1, values.get(index));
                }
                insert.setBytes(13, bytes);
                insert.setArray(14, connection.createArrayOf("text", list));
                insert.setDate(15, Date.valueOf("2031-05-06"));
                assertThat(insert.executeUpdate()).isEqualTo(1);
                select.setInt(1, -5);
                select.setLong(2, -7);
                select.setObject(3, values.get(6));
                select.setObject(4, new int[] {4, -3});
                select.setDate(5, Date.valueOf("2031-05-06"));
                select.setInt(6, 1);
                ResultSet row = select.executeQuery();
                assertThat(row.next()).isTrue();
                for (int index = 0; index < values.size(); index++) {
                    assertThat(row.getObject(index + 1, values.get(index).getClass()))
                            .isEqualTo(values.get(index));
                }
                assertThat(row.getBytes(13)).isEqualTo(bytes);
                assertThat((String[]) row.getArray(14).getArray()).isEqualTo(list);
                assertThat(row.getInt(16)).isEqualTo(6);
            }
        }
    }

    @Test
    void aPreparedQueryFollowsAChangeOfItsColumns() throws SQLException {
        port.bench.run("CREATE TABLE altered (id INT PRIMARY KEY, n INT); INSERT INTO altered VALUES (1, 2)");
        try (Connection connection = port.connect("prepareThreshold=1")) {
            PreparedStatement select = connection.prepareStatement("SELECT n FROM app.altered");
            for (int round = 0; round < 3; round++) {
                assertThat(rows(select.executeQuery())).isEqualTo("2");
            }
            port.bench.run("ALTER TABLE altered ALTER n TYPE BIGINT");
            assertThat(rows(select.executeQuery())).isEqualTo("2");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, -1})
    void kqlIsAQueryLikeAnyOther(int threshold) throws SQLException {
        String table = "app.piped" + (threshold + 1);
        port.bench.run("CREATE TABLE " + table + " (id INT PRIMARY KEY); INSERT INTO " + table + " VALUES (1)");
        try (Connection connection = port.connect("prepareThreshold=" + threshold)) {
            assertThat(rows(connection, "KQL $$ print dynamic('a'), dynamic('1'), dynamic(1), dynamic(['b']), 'c' $$"))
                    .isEqualTo("\"a\", \"1\", 1, [\"b\"], c");
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            connection.setAutoCommit(false);
            PreparedStatement count = connection.prepareStatement("KQL $$ " + table + " | count $$");
            assertThat(count.getMetaData().getColumnName(1)).isEqualTo("Count");
            assertThat(rows(count.executeQuery())).isEqualTo("1");
            port.bench.run("INSERT INTO " + table + " VALUES (2)");
            assertThat(rows(count.executeQuery())).isEqualTo("1");
            connection.commit();
            assertThat(rows(count.executeQuery())).isEqualTo("2");
        }
    }

    @Test
    void aPortalGivesAnEndlessResultInPieces() throws SQLException {
        try (Connection connection = port.connect("")) {
            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            statement.setFetchSize(7);
            ResultSet endless = statement.executeQuery("SELECT * FROM range(1000000000000)");
            for (int expected = 0; expected < 50; expected++) {
                assertThat(endless.next()).isTrue();
                assertThat(endless.getLong(1)).isEqualTo(expected);
            }
            assertThat(rows(connection, "SELECT count(*) FROM sys.queries")).isEqualTo("2");
            connection.commit();
            assertThat(rows(connection, "SELECT count(*) FROM sys.queries")).isEqualTo("1");
        }
    }

    @Test
    void aBlockRefusesWritesAndARepeatableOneReadsOneMoment() throws SQLException {
        port.bench.run("CREATE TABLE counted (id INT PRIMARY KEY); INSERT INTO counted VALUES (1)");
        String count = "SELECT count(*) FROM app.counted";
        try (Connection connection = port.connect("")) {
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            connection.setAutoCommit(false);
            assertThat(rows(connection, count)).isEqualTo("1");
            port.bench.run("INSERT INTO counted VALUES (2)");
            Savepoint before = connection.setSavepoint();
            assertThat(state(() -> rows(connection, "DELETE FROM app.counted"))).isEqualTo("25001");
            assertThat(state(() -> rows(connection, count))).isEqualTo("25P02");
            connection.rollback(before);
            assertThat(rows(connection, count)).isEqualTo("1");
            rows(connection, "SET tier = 'cold'");
            connection.rollback();
            assertThat(rows(connection, count)).isEqualTo("2");
        }
    }

    @Test
    void failuresHaveTheirStatesAndLeaveTheConnectionUsable() throws SQLException {
        port.bench.run("CREATE TABLE keyed (id INT PRIMARY KEY); INSERT INTO keyed VALUES (1)");
        try (Connection connection = port.connect("options=-c%20schema=app")) {
            Map.of(
                            "SELEC 1",
                            "42601",
                            "SELECT * FROM absent",
                            "42P01",
                            "SELECT absent FROM keyed",
                            "42703",
                            "INSERT INTO keyed VALUES (1)",
                            "23505",
                            "SET TIME ZONE 'Asia/Tokyo'",
                            "0A000",
                            "SET absent = 1",
                            "22023",
                            "COPY keyed TO STDOUT",
                            "0A000",
                            "SELECT CASE WHEN range < 9000 THEN 1 ELSE error('late') END FROM range(10000)",
                            "22000")
                    .forEach((statement, state) -> assertThat(state(() -> rows(connection, statement)))
                            .as(statement)
                            .isEqualTo(state));
            assertThat(connection.isValid(0)).isTrue();
            assertThat(rows(connection, "SHOW schema")).isEqualTo("app");
        }
    }

    @Test
    void aStatementIsCancelledByItsClientOrItsTimeout() throws SQLException {
        String endless = "SELECT sum(hash(range)) FROM range(1000000000000)";
        try (Connection connection = port.connect("")) {
            Statement statement = connection.createStatement();
            statement.setQueryTimeout(1);
            assertThat(state(() -> statement.executeQuery(endless))).isEqualTo("57014");
            rows(connection, "SET statement_timeout = '50ms'");
            assertThat(state(() -> rows(connection, endless))).isEqualTo("57014");
            rows(connection, "RESET ALL");
            assertThat(rows(connection, "SELECT 1")).isEqualTo("1");
        }
    }
}
