package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates expressions over rows that are at hand, exactly as a query would. It has a locked-down DuckDB that reads no table, and
 * takes no query's worker. For one thread, whose stack has {@link SqlService#STACK_BYTES}.
 */
public final class Calculator implements AutoCloseable {
    /** What a query calls the rows that it is given. Their columns are c0, c1 and so on. */
    public static final String GIVEN = "given";

    private static final long MEMORY_BYTES = 1L << 30;
    private static @Nullable Database shared;

    private final DuckDBConnection connection;

    public Calculator() {
        try {
            connection = database().connect();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** One for the process, since each has a thread for every core. */
    static synchronized Database database() throws SQLException {
        if (shared == null) {
            Path neverUsed = Path.of(System.getProperty("java.io.tmpdir"), "calculator");
            shared = new Database(SqlLimits.DEFAULT.withSpace(MEMORY_BYTES, 0), neverUsed, List.of(), 0);
        }
        return shared;
    }

    /** DuckDB's types for a query's columns. The query is not run. */
    public List<String> types(String query) {
        try (PreparedStatement prepared = connection.prepareStatement(query)) {
            ResultSetMetaData columns = prepared.getMetaData();
            List<String> types = new ArrayList<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                types.add(ResultValues.typeName(columns.getColumnTypeName(column)));
            }
            return types;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The one text that a query gives for one argument. */
    public String text(String query, String argument) {
        try (PreparedStatement prepared = connection.prepareStatement(query)) {
            prepared.setString(1, argument);
            try (ResultSet result = prepared.executeQuery()) {
                return result.next() ? Objects.requireNonNullElse(result.getString(1), "") : "";
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The rows of a query over {@link #GIVEN}. Values are as {@link DataType} describes, and must have the types that are named. */
    public List<@Nullable Object[]> rows(
            List<DataType> given, List<@Nullable Object[]> rows, String query, List<DataType> wanted) {
        List<Column> columns =
                given.stream().map(type -> new Column(Column.NEW, "", type)).toList();
        try {
            try {
                Database.execute(
                        connection, "BEGIN; CREATE TEMP TABLE " + GIVEN + " (" + StoredRows.definitions(columns) + ")");
                StoredRows.append(connection.createAppender("temp", "main", GIVEN), columns, rows);
                // The driver drops an error that comes while a result streams.
                Database.execute(connection, "CREATE TEMP TABLE outcome AS " + query);
                return outcome(wanted);
            } finally {
                Database.execute(connection, "ROLLBACK");
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private List<@Nullable Object[]> outcome(List<DataType> types) throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("FROM outcome")) {
            while (result.next()) {
                @Nullable Object[] row = new Object[types.size()];
                for (int index = 0; index < row.length; index++) {
                    row[index] = StoredRows.read(result, index + 1, types.get(index));
                }
                rows.add(row);
            }
            if (!DriverFaults.streamEndedWell(result)) {
                throw new SQLException("The computed rows could not all be read");
            }
        }
        return rows;
    }

    private static StreamhouseException failure(SQLException cause) {
        String message = String.valueOf(cause.getMessage()).replaceFirst("(?s)^.*?pending query result\\s*Error: ", "");
        return new StreamhouseException(
                ErrorCode.QUERY_FAILED,
                Failures.shown(message.replaceFirst(" when casting from source column c\\d+", "")),
                "Mend the rows that the query cannot take, or write it with TRY_CAST or TRY.",
                cause);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
