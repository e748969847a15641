package io.streamhouse.sql;

import io.streamhouse.catalog.table.Column;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * A connection that runs one query at a time. The query's tables are views in the worker's own catalog, made in a
 * transaction that is always rolled back. So DuckDB runs the user's text unchanged, and no query sees another's tables.
 */
final class Worker {
    private final DuckDBConnection connection;
    private final String catalog;
    private final List<String> variables = new ArrayList<>();
    private int tables;
    private boolean inTransaction;
    private boolean interruptible;

    Worker(DuckDBConnection connection, String catalog) {
        this.connection = connection;
        this.catalog = catalog;
    }

    DuckDBConnection connection() {
        return connection;
    }

    /** The full name of one of this worker's schemas. */
    String schema(String name) {
        return SqlText.name(catalog) + "." + SqlText.name(name);
    }

    /** Starts a query, in place of any before it. */
    void begin() throws SQLException {
        end();
        Database.execute(connection, "BEGIN");
        inTransaction = true;
    }

    /** Holds bits until the query ends, and gives an expression for them. */
    String bits(byte[] bits) throws SQLException {
        String name = "bits" + variables.size();
        variables.add(name);
        try (PreparedStatement set = connection.prepareStatement("SET VARIABLE " + name + " = CAST(?::BLOB AS BIT)")) {
            set.setBytes(1, bits);
            set.execute();
        }
        return "getvariable('" + name + "')";
    }

    /** Holds rows until the query ends, and gives a query for them. */
    String rows(List<Column> columns, List<@Nullable Object[]> rows) throws SQLException {
        String name = "rows$" + tables++;
        String table = schema("main") + "." + SqlText.name(name);
        Database.execute(connection, "CREATE TABLE " + table + " (" + StoredRows.definitions(columns) + ")");
        StoredRows.append(connection.createAppender(catalog, "main", name), columns, rows);
        return "SELECT " + StoredRows.selection(columns) + " FROM " + table;
    }

    /** From now until the query ends, {@link #interrupt} has effect. */
    synchronized void allowInterrupts() {
        interruptible = true;
    }

    /** From any thread. DuckDB forgets an interrupt when a statement starts, so callers repeat it. */
    synchronized void interrupt() {
        if (interruptible) {
            DriverFaults.interrupt(connection);
        }
    }

    void end() throws SQLException {
        synchronized (this) {
            interruptible = false;
        }
        if (inTransaction) {
            StringBuilder statements = new StringBuilder("ROLLBACK");
            variables.forEach(name -> statements.append("; RESET VARIABLE ").append(name));
            variables.clear();
            tables = 0;
            inTransaction = false;
            Database.execute(connection, statements.toString());
        }
    }
}
