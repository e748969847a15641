package io.streamhouse.server.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.tables.Workbench;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flight SQL through Arrow's own JDBC driver. */
class FlightSqlServerTest {
    private static final String LOGIN = "user=admin&password=the-token&schema=app";

    @TempDir
    static Path directory;

    private static Workbench bench;
    private static FlightSqlServer server;

    @BeforeAll
    static void start() {
        bench = new Workbench(directory);
        server = FlightSqlServer.start(
                Listening.LOOPBACK,
                0,
                bench.sql,
                token -> Optional.of(new Principal("admin", "default")).filter(admin -> token.equals("the-token")));
    }

    @AfterAll
    static void stop() throws SQLException {
        server.close();
        bench.close();
    }

    @Test
    void aConnectionTooManyIsToldSo() throws SQLException {
        try (FlightSqlServer small = FlightSqlServer.start(
                Listening.LOOPBACK,
                0,
                1,
                Duration.ofMinutes(1),
                bench.sql,
                token -> Optional.of(new Principal("admin", "default")))) {
            String url = "jdbc:arrow-flight-sql://127.0.0.1:" + small.port() + "?useEncryption=false&" + LOGIN;
            try (Connection only = DriverManager.getConnection(url)) {
                assertThatThrownBy(() -> DriverManager.getConnection(url))
                        .hasStackTraceContaining("1 connections already");
                assertThat(rows(only.createStatement().executeQuery("SELECT 1 AS n"), "n"))
                        .containsExactly("1");
            }
        }
    }

    @Test
    void onlyAConnectionThatSignsInOutlastsTheDeadline() throws SQLException, IOException {
        try (FlightSqlServer impatient = FlightSqlServer.start(
                        Listening.LOOPBACK,
                        0,
                        100,
                        Duration.ofMillis(500),
                        bench.sql,
                        token -> Optional.of(new Principal("admin", "default")));
                Connection user = connectInTime(impatient);
                ResultSet open = user.createStatement().executeQuery("SELECT range AS n FROM range(2000000)");
                Socket stranger = new Socket("127.0.0.1", impatient.port())) {
            stranger.setSoTimeout(30_000);
            stranger.getInputStream().transferTo(OutputStream.nullOutputStream());
            long count = 0;
            while (open.next()) {
                count++;
            }
            assertThat(count).isEqualTo(2_000_000);
        }
    }

    @Test
    void aTableIsMadeWrittenListedAndRead() throws SQLException {
        try (Connection connection = connect(LOGIN);
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE item (id BIGINT PRIMARY KEY, total DECIMAL(8,2), note VARCHAR, code UUID, tags INTEGER[], day DATE)");
            assertThat(
                            statement.executeUpdate(
                                    "INSERT INTO item VALUES (1, 9.5, 'é', 'f0000000-0000-4000-8000-000000000001', [1, 2], '2031-05-06'), (2, NULL, NULL, NULL, NULL, NULL)"))
                    .isEqualTo(2);
            assertThat(rows(
                            statement.executeQuery("SELECT * FROM item ORDER BY id"),
                            "id",
                            "total",
                            "note",
                            "code",
                            "tags",
                            "day"))
                    .containsExactly(
                            "1|9.50|é|f0000000-0000-4000-8000-000000000001|[1,2]|2031-05-06",
                            "2|null|null|null|null|null");
            assertThat(rows(statement.executeQuery("SELECT id FROM item WHERE false"), "id"))
                    .isEmpty();
            assertThat(rows(statement.executeQuery("SHOW TABLES"), "table_name"))
                    .containsExactly("item");
            assertThat(rows(connection.getMetaData().getSchemas(), "TABLE_SCHEM"))
                    .containsExactly("app");
            assertThat(rows(connection.getMetaData().getTables(null, "a%", "%", null), "TABLE_NAME"))
                    .containsExactly("item");
            assertThat(rows(connection.getMetaData().getColumns(null, "app", "item", "t%"), "COLUMN_NAME"))
                    .containsExactly("total", "tags");
            assertThat(connection.getMetaData().getDatabaseProductName()).isEqualTo("Streamhouse");
        }
    }

    @Test
    void aResultOfManyBatchesArrivesWholeOrFails() throws SQLException {
        try (Connection connection = connect("token=the-token");
                Statement statement = connection.createStatement()) {
            assertThat(rows(statement.executeQuery("SELECT range AS n FROM range(100000)"), "n"))
                    .hasSize(100_000)
                    .endsWith("99999");
            assertThatThrownBy(() -> rows(
                            statement.executeQuery(
                                    "SELECT CASE WHEN range < 400000 THEN 1 ELSE error('too late') END AS n FROM range(500000)"),
                            "n"))
                    .hasStackTraceContaining("QUERY_FAILED")
                    .hasStackTraceContaining("too late");
            assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM app.absent"))
                    .hasStackTraceContaining("TABLE_NOT_FOUND");
        }
    }

    @Test
    void aClientThatLeavesEndsItsQuery() throws SQLException, InterruptedException {
        try (Connection connection = connect(LOGIN);
                Statement statement = connection.createStatement()) {
            assertThat(statement
                            .executeQuery("SELECT * FROM range(1000000000000)")
                            .next())
                    .isTrue();
        }
        for (int tries = 0;
                tries < 600 && !bench.run("SELECT count(*) FROM sys.queries").equals("1");
                tries++) {
            Thread.sleep(50);
        }
        assertThat(bench.run("SELECT count(*) FROM sys.queries")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"user=admin&password=wrong", "user=other&password=the-token", "token=wrong", "schema=app"})
    void aCallNeedsItsUsersToken(String login) {
        assertThatThrownBy(() -> {
                    try (Connection connection = connect(login)) {
                        connection.createStatement().executeQuery("SELECT 1");
                    }
                })
                .hasStackTraceContaining("UNAUTHENTICATED");
    }

    /** On a busy machine even a prompt client may need another try. */
    private static Connection connectInTime(FlightSqlServer to) throws SQLException {
        for (int tries = 1; ; tries++) {
            try {
                return DriverManager.getConnection(
                        "jdbc:arrow-flight-sql://127.0.0.1:" + to.port() + "?useEncryption=false&" + LOGIN);
            } catch (SQLException e) {
                if (tries == 20) {
                    throw e;
                }
            }
        }
    }

    private static Connection connect(String login) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:arrow-flight-sql://127.0.0.1:" + server.port() + "?useEncryption=false&" + login);
    }

    private static List<String> rows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (result) {
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (String column : columns) {
                    row.add(result.getString(column));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }
}
