package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.catalog.service.lease.SharedDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shared database, as its leader uses it. Every write first counts itself in the one row of {@code fence}, on condition that the
 * row has this leader's epoch. So an old leader stores nothing, and after a commit whose answer was lost the count tells whether it
 * was made. A call waits through an outage: if it fails with an {@link SQLException}, it has stored nothing.
 */
final class PostgresDatabase implements Database {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresDatabase.class);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final int MOST_ATTEMPTS = 4;
    private static final long PAUSE_MILLIS = 200;

    private interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    private final Lease lease;
    private final Documents documents;
    private @Nullable Connection connection;
    /** The count in the fence, as last seen; negative until it has been. */
    private long commits = -1;
    /** Whether one more may have been made. */
    private boolean committing;

    PostgresDatabase(Lease lease, Seal seal) {
        this.lease = lease;
        documents = new Documents(seal);
    }

    @Override
    public Image load(long urgency) throws SQLException {
        return attempt(open -> {
            fence(open, commits);
            Migrations.apply(open, "TEXT COLLATE \"C\"");
            return documents.load(open, urgency);
        });
    }

    @Override
    public Map<String, String> notes(long tableId, String prefix) throws SQLException {
        return attempt(open -> Documents.notes(open, tableId, prefix));
    }

    @Override
    public void write(List<Edit.Write> writes) throws SQLException {
        long number = commits + 1;
        try {
            attempt(open -> {
                if (commits < number) {
                    fence(open, number);
                    documents.write(open, writes);
                    committing = true;
                }
                return number;
            });
        } catch (SQLException e) {
            if (commits < number) {
                throw e;
            }
        } catch (StreamhouseException stopping) {
            if (committing) {
                lease.forfeit("it stopped waiting for the outcome of a commit");
                throw new StreamhouseException(
                        ErrorCode.OUTCOME_UNKNOWN,
                        "The server stopped before the catalog's database had confirmed the change",
                        "Look whether it was made before you run the statement again.",
                        stopping);
            }
            if (commits < number) {
                throw stopping;
            }
        }
        commits = number;
        committing = false;
    }

    private void fence(Connection open, long count) throws SQLException {
        try (PreparedStatement statement = open.prepareStatement("UPDATE fence SET commits = ? WHERE epoch = ?")) {
            statement.setLong(1, count);
            statement.setLong(2, lease.epoch());
            if (statement.executeUpdate() == 0) {
                throw deposed("another server has taken over");
            }
        }
    }

    /** One transaction. After each failure it connects anew, which settles what became of it. */
    private <T> T attempt(Work<T> work) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            Connection open = connection();
            try {
                T result = work.on(open);
                open.commit();
                return result;
            } catch (SQLException e) {
                close();
                LOG.warn("A transaction of the catalog failed: {}", reason(e).getMessage());
                if (attempt == MOST_ATTEMPTS) {
                    connection();
                    throw reason(e);
                }
            } catch (RuntimeException e) {
                close();
                throw e;
            }
        }
    }

    /** The error of a batch quotes its values. */
    private static SQLException reason(SQLException failure) {
        return Objects.requireNonNullElse(failure.getNextException(), failure);
    }

    private Connection connection() throws SQLException {
        for (boolean first = true; connection == null; first = false) {
            lease.awaitHeld();
            try {
                connection = lease.database().connect(PATIENCE);
                enter(connection);
            } catch (SQLException e) {
                close();
                if (first) {
                    LOG.warn("The catalog waits for its database: {}", e.getMessage());
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
                if (Thread.currentThread().isInterrupted()) {
                    throw new StreamhouseException(
                            ErrorCode.UNAVAILABLE, "The server is stopping", "Try again once it is back.", e);
                }
            } catch (RuntimeException e) {
                close();
                throw e;
            }
        }
        return connection;
    }

    /** Puts this epoch into the fence. Its lock is had only once every earlier write has been stored or has ended for good. */
    private void enter(Connection open) throws SQLException {
        SharedDatabase.endWriters(open, "fence");
        try (PreparedStatement statement =
                open.prepareStatement("UPDATE fence SET epoch = ? WHERE epoch <= ? RETURNING commits")) {
            statement.setLong(1, lease.epoch());
            statement.setLong(2, lease.epoch());
            try (ResultSet row = statement.executeQuery()) {
                if (!row.next()) {
                    throw deposed("another server has taken over");
                }
                long stored = row.getLong(1);
                if (commits >= 0 && stored != commits && !(committing && stored == commits + 1)) {
                    throw deposed("the catalog's database has " + stored + " commits, and had confirmed " + commits);
                }
                commits = stored;
                committing = false;
            }
        }
        open.setAutoCommit(false);
    }

    private StreamhouseException deposed(String reason) {
        lease.forfeit(reason);
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE, "This server no longer leads: " + reason, "Try again in a few seconds.");
    }

    @Override
    public boolean settle() {
        return false;
    }

    @Override
    public void awaitCurrent() {
        lease.awaitHeld();
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public String advice() {
        return "Check that database's disk and log.";
    }

    @Override
    public String toString() {
        return lease.database().toString();
    }

    @Override
    public void close() {
        SharedDatabase.discard(connection);
        connection = null;
    }
}
