package io.streamhouse.sql;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** The embedded DuckDB, locked down. It stores nothing that outlives the process. */
final class Database implements AutoCloseable {
    /** How deep expressions, subqueries and set operations may nest. DuckDB recurses on the native stack. */
    static final int MAX_DEPTH = 500;

    private static final int KEPT_PARSERS = 16;

    private final Queue<PreparedStatement> parsers = new ArrayBlockingQueue<>(KEPT_PARSERS);
    private final DuckDBConnection root;
    private final List<DuckDBConnection> connections = new ArrayList<>();

    /** Opens the database with that many connections for queries, each with an empty catalog named by its number. */
    Database(SqlLimits limits, Path spillDirectory, List<Path> lakeDirectories, int queryConnections)
            throws SQLException {
        Properties options = new Properties();
        options.put("jdbc_stream_results", "true");
        options.put("autoinstall_known_extensions", "false");
        options.put("autoload_known_extensions", "false");
        options.put("allow_community_extensions", "false");
        options.put("allow_persistent_secrets", "false");
        // Otherwise one query that trips an assertion in DuckDB would end all later ones.
        options.put("disable_database_invalidation", "true");
        // With a low estimate of its left side, an ASOF JOIN would otherwise compare every pair of rows.
        options.put("asof_loop_join_threshold", "0");
        // A mirror finds up to this many replaced keys without a full scan.
        options.put("dynamic_or_filter_threshold", "200");
        options.put("memory_limit", limits.memoryBytes() + "B");
        options.put("temp_directory", spillDirectory.toAbsolutePath().toString());
        root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", options);
        try {
            execute(root, """
                    SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';
                    SET GLOBAL parquet_metadata_cache = true; SET GLOBAL enable_external_file_cache = false;
                    SET GLOBAL max_temp_directory_size = '%sB'; SET GLOBAL max_expression_depth = %s;
                    SET GLOBAL allowed_directories = %s
                    """.formatted(limits.spillBytes(), MAX_DEPTH, SqlText.paths(lakeDirectories)));
            for (int number = 0; number < queryConnections; number++) {
                DuckDBConnection connection = root.duplicate();
                connections.add(connection);
                execute(
                        connection,
                        "ATTACH ':memory:' AS " + SqlText.name(catalog(number)) + "; SET errors_as_json = true");
            }
            execute(root, "SET GLOBAL enable_external_access = false; SET GLOBAL lock_configuration = true");
        } catch (SQLException e) {
            close();
            throw e;
        }
    }

    static String catalog(int number) {
        return "streamhouse$" + number;
    }

    static void execute(Connection connection, String statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(statements);
        }
    }

    DuckDBConnection queryConnection(int number) {
        return connections.get(number);
    }

    /** The tree of a text, as JSON. Preparing the call costs more than making it, so it is kept for the next. */
    String parse(String text) throws SQLException {
        PreparedStatement idle = parsers.poll();
        PreparedStatement parse = idle != null
                ? idle
                : connect()
                        .prepareStatement(
                                "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)");
        boolean kept = false;
        try {
            parse.setString(1, text);
            String tree;
            try (ResultSet result = parse.executeQuery()) {
                result.next();
                tree = result.getString(1);
            }
            parse.clearParameters();
            kept = parsers.offer(parse);
            return tree;
        } finally {
            if (!kept) {
                parse.getConnection().close();
            }
        }
    }

    /** A connection for our own statements, which the caller closes. */
    DuckDBConnection connect() throws SQLException {
        return root.duplicate();
    }

    @Override
    public void close() throws SQLException {
        for (PreparedStatement parse : parsers) {
            parse.getConnection().close();
        }
        for (DuckDBConnection connection : connections) {
            connection.close();
        }
        root.close();
    }
}
