package io.streamhouse.catalog.service.lease;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The PostgreSQL database that several servers share. The catalog's tables are in its schema {@code streamhouse}. */
public final class SharedDatabase {
    /** Opens a connection on which a statement fails if it has no answer in that time. */
    public interface Connector {
        Connection connect(Duration patience) throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(SharedDatabase.class);

    // A position is confirmed to the source once its cut is stored, so a commit must be on disk.
    private static final String SETTINGS = """
            SET search_path = streamhouse; SET statement_timeout = 0; SET lock_timeout = 0;
            SET default_transaction_isolation = 'read committed';
            SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'""";

    private final String name;
    private final Connector connector;

    /** The name is for messages, and holds no password. */
    public SharedDatabase(String name, Connector connector) {
        this.name = name;
        this.connector = connector;
    }

    /** The connection commits each statement by itself. */
    public Connection connect(Duration patience) throws SQLException {
        Connection connection = connector.connect(patience);
        try (Statement statement = connection.createStatement()) {
            statement.execute(SETTINGS);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** Ends the sessions that are writing the table. One whose client is frozen or cut off would hold its locks for hours. */
    public static void endWriters(Connection connection, String table) throws SQLException {
        try (PreparedStatement end = connection.prepareStatement("""
                SELECT pg_terminate_backend(pid) FROM pg_locks
                WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
                AND relation = to_regclass(?) AND mode = 'RowExclusiveLock' AND pid <> pg_backend_pid()""")) {
            end.setString(1, table);
            end.execute();
        }
    }

    public static void discard(@Nullable Connection connection) {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.debug("A connection did not close", e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
