package io.streamhouse.e2e;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/** A batch session of the product's SQL gateway, through Flink's JDBC driver. */
final class FlinkJdbc implements AutoCloseable {
    final Connection connection;

    FlinkJdbc(Streamhouse house) throws SQLException {
        connection = DriverManager.getConnection(
                "jdbc:flink://127.0.0.1:" + (house.url().getPort() + 3));
    }

    void execute(String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String text : statements) {
                statement.execute(text);
            }
        }
    }

    /** Each value as Java prints it. The driver cannot give an array, and rounds a decimal to a double, so cast those to STRING. */
    List<List<String>> rows(String query) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            // Not executeQuery, which refuses SHOW and EXPLAIN.
            statement.execute(query);
            ResultSet result = statement.getResultSet();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    Object value = result.getObject(column);
                    row.add(
                            value instanceof byte[] bytes
                                    ? HexFormat.of().formatHex(bytes)
                                    : Objects.toString(value, null));
                }
                rows.add(row);
            }
        }
        return rows;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
