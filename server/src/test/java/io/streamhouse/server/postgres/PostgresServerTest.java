package io.streamhouse.server.postgres;

import static io.streamhouse.server.postgres.Port.rows;
import static io.streamhouse.server.postgres.Port.state;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets in, and what ends a connection. */
class PostgresServerTest {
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
    void theTokenMustBeTheUsersAndTheDatabaseItsWorkspace() {
        assertThat(state(() -> Port.connect(port.server, "default", "admin", "wrong")))
                .isEqualTo("28P01");
        assertThat(state(() -> Port.connect(port.server, "default", "admin", "elsewhere")))
                .isEqualTo("28P01");
        assertThat(state(() -> Port.connect(port.server, "default", "guest", "elsewhere")))
                .isEqualTo("3D000");
    }

    @Test
    void promqlGivesRowsLikeAnyQuery() throws SQLException {
        port.bench.run(
                "CREATE TABLE heat WITH (metric_time = 'taken', metric_value = 'celsius') AS SELECT now() AS taken, 20 AS celsius");
        try (Connection connection = port.connect("");
                PreparedStatement query = connection.prepareStatement("PROMQL ON app.heat $$ max(celsius) / 8 $$")) {
            assertThat(query.getMetaData().getColumnName(3)).isEqualTo("value");
            assertThat(Port.rows(query.executeQuery(), "value")).isEqualTo("2.5");
        }
    }

    @Test
    void connectionsAreBounded() throws IOException, SQLException {
        try (PostgresServer small = port.another(1);
                Connection only = Port.connect(small, "default", "admin", Port.TOKEN)) {
            assertThat(state(() -> Port.connect(small, "default", "admin", Port.TOKEN)))
                    .isEqualTo("53300");
            assertThat(rows(only, "SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void aMalformedMessageEndsItsConnectionAlone() throws IOException, SQLException {
        String login = framed("\0\3\0\0user\0admin\0\0") + "p" + framed(Port.TOKEN + "\0");
        try (Connection bystander = port.connect("")) {
            for (String bytes : List.of(
                    "GET ",
                    framed("\0\2\0\0"),
                    framed(""),
                    login + "Q\177\0\0\0",
                    login + "Q\0\0\0\1",
                    login + "?",
                    login + "Q" + framed("SELECT 1"),
                    login + "Q" + framed("SELECT 1\0more"),
                    login + "P" + framed("\0SELECT $1\0\0\0") + "B" + framed("\0\0\0\0\0\1\177\0\0\0"))) {
                assertThat(reply(bytes)).contains("SFATAL", "C08P01");
            }
            assertThat(reply(login + "Q" + framed("SELECT '\377'\0") + "Q" + framed("SELECT 'still ' || 'here'\0")
                            + "X"))
                    .contains("C22021", "still here");
            assertThat(rows(bystander, "SELECT 1")).isEqualTo("1");
        }
    }

    private static String framed(String body) {
        return "\0\0\0" + (char) (body.length() + 4) + body;
    }

    /** All that the server sends before it hangs up. */
    private static String reply(String bytes) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port.server.port())) {
            socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }
}
