package io.streamhouse.sandbox;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A real, throw-away database server on loopback, with a random password. */
public abstract class DatabaseServer implements AutoCloseable {
    static final Duration LIMIT = Duration.ofMinutes(3);

    final Sandbox sandbox;
    final String password = UUID.randomUUID().toString().replace("-", "");

    private final String product;
    private @Nullable Program server;

    DatabaseServer(Sandbox sandbox, String product) {
        this.sandbox = sandbox;
        this.product = product;
    }

    public abstract Connection connect(String database) throws SQLException;

    /** Takes the server's process, and waits until the database can be reached. */
    final synchronized void awaitReady(Program started, String database) {
        server = started;
        started.awaitReady(() -> acceptsConnections(database), LIMIT);
    }

    final synchronized void end(String signal) {
        if (server != null) {
            server.signal(signal);
            server.await(LIMIT);
            server = null;
        }
    }

    private boolean acceptsConnections(String database) {
        try (Connection connection = connect(database)) {
            return connection.isValid(10);
        } catch (SQLException e) {
            return false;
        }
    }

    public int port() {
        return sandbox.port(0);
    }

    public String password() {
        return password;
    }

    /** Runs the texts in one session that commits by itself. A text may hold several statements, which in Postgres are one transaction. */
    public void execute(String database, String... texts) {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String text : texts) {
                statement.execute(text);
            }
        } catch (SQLException e) {
            throw new SandboxException(product + " refused a statement: " + e.getMessage(), e);
        }
    }

    /** A query's rows, each value as the server prints it, or null. */
    public List<List<@Nullable String>> query(String database, String query) {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
                List<@Nullable String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new SandboxException(product + " refused a query: " + e.getMessage(), e);
        }
    }

    /** What the running server has logged. */
    public synchronized String log() {
        return server == null ? "" : server.output();
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
