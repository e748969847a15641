package io.streamhouse.e2e;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement's rows as text: the driver's own, but binary values in hexadecimal. */
public final class JdbcRows {
    private JdbcRows() {}

    public static List<List<@Nullable String>> of(Connection connection, String text) throws SQLException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            if (!statement.execute(text)) {
                return rows;
            }
            try (ResultSet result = statement.getResultSet()) {
                while (result.next()) {
                    List<@Nullable String> row = new ArrayList<>();
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(value(result, column));
                    }
                    rows.add(row);
                }
            }
        }
        return rows;
    }

    private static @Nullable String value(ResultSet result, int column) throws SQLException {
        return result.getObject(column) instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes)
                : result.getString(column);
    }
}
