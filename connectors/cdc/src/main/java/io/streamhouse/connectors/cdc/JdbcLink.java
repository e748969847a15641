package io.streamhouse.connectors.cdc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a source's database, of any kind. */
public abstract class JdbcLink implements AutoCloseable {
    /** Reads one row of a result. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(JdbcLink.class);

    private final Connection connection;

    protected JdbcLink(Connection connection) {
        this.connection = connection;
    }

    protected final Connection connection() {
        return connection;
    }

    public final void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Names go in parameters here, never in the text. */
    public final <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setObject(index + 1, parameters[index]);
            }
            try (ResultSet rows = statement.executeQuery()) {
                List<T> found = new ArrayList<>();
                while (rows.next()) {
                    found.add(reader.read(rows));
                }
                return found;
            }
        }
    }

    /** Whether the query gives any row. */
    public final boolean finds(String sql, Object... parameters) throws SQLException {
        return !query(sql, row -> true, parameters).isEmpty();
    }

    /** The server's clock, in microseconds since 1970. */
    public abstract long nowMicros() throws SQLException;

    /** How far the server's clock is ahead of ours. Only what the round trip cannot explain counts. */
    public final long clockAheadMicros(Clock clock) throws SQLException {
        long before = ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
        long theirs = nowMicros();
        long after = ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
        return theirs - Math.max(before, Math.min(after, theirs));
    }

    /** Drops the socket, from any thread. */
    public final void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("A connection could not be aborted", e);
        }
    }

    @Override
    public abstract void close();
}
