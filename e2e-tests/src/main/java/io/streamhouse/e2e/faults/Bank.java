package io.streamhouse.e2e.faults;

import io.streamhouse.sandbox.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commits the ledger's transactions to the source, each exactly once, also across the source's restarts. */
final class Bank implements AutoCloseable {
    static final String DATABASE = "postgres";

    private final Postgres source;
    private final Ledger ledger;
    private final List<Long> begunNanos = new ArrayList<>();
    private @Nullable Connection connection;
    private Ledger.@Nullable Transaction unfinished;

    Bank(Postgres source, Ledger ledger) {
        this.source = source;
        this.ledger = ledger;
    }

    /** Commits one transaction, or returns false and leaves it for the next call. One thread at a time may call it. */
    boolean commit() {
        if (unfinished == null) {
            synchronized (begunNanos) {
                begunNanos.add(System.nanoTime());
            }
            unfinished = ledger.next();
        }
        try {
            boolean inDoubt = connection == null && unfinished.number() > 0;
            if (connection == null) {
                connection = source.connect(DATABASE);
            }
            if (!inDoubt || lastCommitted(connection) < unfinished.number()) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("BEGIN; " + unfinished.statements() + "; COMMIT");
                }
            }
            unfinished = null;
            return true;
        } catch (SQLException e) {
            close();
            return false;
        }
    }

    private static long lastCommitted(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT max(txn) FROM " + Ledger.CHECKING)) {
            result.next();
            return result.getLong(1);
        }
    }

    /** When a transaction that the ledger has drawn began. */
    long begunNanos(long txn) {
        synchronized (begunNanos) {
            return begunNanos.get((int) txn);
        }
    }

    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        if (open != null) {
            try {
                open.close();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
