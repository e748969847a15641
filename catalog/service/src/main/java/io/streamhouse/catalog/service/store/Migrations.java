package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Brings a store to this build's format. A released step is never edited: a change is a new step at the end. */
public final class Migrations {
    private static final List<List<String>> STEPS = List.of(
            List.of(
                    "CREATE TABLE globals (id BIGINT PRIMARY KEY, document TEXT NOT NULL)",
                    "CREATE TABLE sources (id BIGINT PRIMARY KEY, document TEXT NOT NULL)",
                    "CREATE TABLE tables (id BIGINT PRIMARY KEY, document TEXT NOT NULL)",
                    "CREATE TABLE lakes (id BIGINT PRIMARY KEY, document TEXT NOT NULL)",
                    "CREATE TABLE cuts (id BIGINT PRIMARY KEY, document TEXT NOT NULL)",
                    "CREATE TABLE points (id BIGINT PRIMARY KEY, document TEXT NOT NULL)"),
            List.of("CREATE TABLE timelines (id BIGINT PRIMARY KEY, document TEXT NOT NULL)"),
            List.of("CREATE TABLE objects (id BIGINT PRIMARY KEY, document TEXT NOT NULL)"),
            List.of("CREATE TABLE notes (id BIGINT, name %s, document TEXT NOT NULL, PRIMARY KEY (id, name))"),
            List.of("CREATE TABLE access (id BIGINT PRIMARY KEY, document TEXT NOT NULL)"));

    private Migrations() {}

    /**
     * The caller commits.
     *
     * @param sortedText the type of a text that sorts by its bytes
     */
    static void apply(Connection connection, String sortedText) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)");
            for (List<String> step : STEPS.subList(version(connection), STEPS.size())) {
                for (String sql : step) {
                    statement.execute(sql.replace("%s", sortedText));
                }
                statement.execute("INSERT INTO migrations SELECT coalesce(max(version), 0) + 1 FROM migrations");
            }
        }
    }

    /** That of a store that has been made. One that is newer than this build's is refused. */
    public static int version(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery("SELECT coalesce(max(version), 0) FROM migrations")) {
            found.next();
            int version = found.getInt(1);
            if (version > STEPS.size()) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        "The catalog has format version " + version + ", and this build reads up to " + STEPS.size(),
                        "Run the newer Streamhouse that wrote it, or use another data directory.");
            }
            return version;
        }
    }
}
