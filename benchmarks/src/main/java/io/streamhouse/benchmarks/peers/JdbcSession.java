package io.streamhouse.benchmarks.peers;

import io.streamhouse.sandbox.Postgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The same light client for Streamhouse, Postgres and DuckDB. */
record JdbcSession(Connection connection) implements Session {
    static JdbcSession open(String url, Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        try {
            return new JdbcSession(DriverManager.getConnection(url, properties));
        } catch (SQLException e) {
            throw new IllegalStateException("Could not connect to " + url, e);
        }
    }

    static JdbcSession overPostgresProtocol(int port, String database, String user, String password, String options) {
        return open(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + database,
                Map.of(
                        "user",
                        user,
                        "password",
                        password,
                        "options",
                        options,
                        "preferQueryMode",
                        "simple",
                        "sslmode",
                        "disable"));
    }

    static JdbcSession to(Postgres postgres, String database) {
        return overPostgresProtocol(postgres.port(), database, Postgres.USER, postgres.password(), "-c jit=off");
    }

    /** No rows for a statement that gives none. */
    @Override
    public List<List<@Nullable String>> rows(String query) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(query)) {
                ResultSet result = statement.getResultSet();
                int columns = result.getMetaData().getColumnCount();
                while (result.next()) {
                    List<@Nullable String> row = new ArrayList<>();
                    for (int column = 1; column <= columns; column++) {
                        row.add(result.getString(column));
                    }
                    rows.add(row);
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + ", in " + query, e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
