package io.streamhouse.server.postgres;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.tables.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The Postgres port over native tables in memory, and real clients for it. */
final class Port implements AutoCloseable {
    static final String TOKEN = "the-admins-token";
    private static final Map<String, Principal> TOKENS =
            Map.of(TOKEN, new Principal("admin", "default"), "elsewhere", new Principal("guest", "other"));

    final Workbench bench;
    final PostgresServer server;

    Port(Path directory) throws IOException {
        bench = new Workbench(directory);
        bench.catalog.accounts().createWorkspace("other", false);
        bench.catalog.accounts().createUser("guest", "other", null);
        server = another(100);
    }

    PostgresServer another(int connections) throws IOException {
        return PostgresServer.start(
                Listening.LOOPBACK,
                0,
                connections,
                bench.catalog,
                bench.sql,
                token -> Optional.ofNullable(TOKENS.get(token)));
    }

    Connection connect(String parameters) throws SQLException {
        return connect(server, "default?" + parameters, "admin", TOKEN);
    }

    static Connection connect(PostgresServer to, String database, String user, String password) throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + to.port() + "/" + database, user, password);
    }

    static String rows(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(query) ? rows(statement.getResultSet()) : "" + statement.getUpdateCount();
        }
    }

    /** The named columns, or all, with a comma between values and a semicolon between rows. */
    static String rows(ResultSet result, String... columns) throws SQLException {
        StringJoiner rows = new StringJoiner("; ");
        while (result.next()) {
            StringJoiner row = new StringJoiner(", ");
            for (int index = 0;
                    index < (columns.length == 0 ? result.getMetaData().getColumnCount() : columns.length);
                    index++) {
                row.add(columns.length == 0 ? result.getString(index + 1) : result.getString(columns[index]));
            }
            rows.add(row.toString());
        }
        return rows.toString();
    }

    static String state(ThrowingCallable call) {
        return catchThrowableOfType(SQLException.class, call).getSQLState();
    }

    @Override
    public void close() throws IOException, SQLException {
        server.close();
        bench.close();
    }
}
