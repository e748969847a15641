package io.streamhouse.server.views.flow;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * A view's state: sorted keys and values in SQLite, always inside a transaction. A power cut may lose the last commits, but never a
 * part of one. For one thread.
 */
public final class StateFile implements AutoCloseable {
    private static final String NAME = "state.db";
    private static final int CACHE_KIBIBYTES = 8 << 10;
    private static final int KEPT_JOURNAL_BYTES = 8 << 20;
    private static final int PAGE_BYTES = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent") // Read once, by the one who asked.
    record Entry(byte[] key, byte[] value) {}

    /** The state could not be read or written, and is best made anew. */
    static final class Broken extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Broken(SQLException cause) {
            super(cause);
        }
    }

    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    public StateFile(Path folder) {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
        config.setCacheSize(-CACHE_KIBIBYTES);
        config.setJournalSizeLimit(KEPT_JOURNAL_BYTES);
        config.setGetGeneratedKeys(false);
        try {
            connection = config.createConnection(
                    "jdbc:sqlite:" + folder.resolve(NAME).toAbsolutePath().toUri());
        } catch (SQLException e) {
            throw new Broken(e);
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID");
            connection.setAutoCommit(false);
        } catch (SQLException e) {
            close();
            throw new Broken(e);
        }
    }

    /** It must not be open. */
    public static void delete(Path folder) throws IOException {
        // SQLite ignores a journal whose database is gone.
        for (String suffix : List.of("", "-wal", "-shm")) {
            Files.deleteIfExists(folder.resolve(NAME + suffix));
        }
    }

    byte @Nullable [] get(byte[] key) {
        try (ResultSet found =
                prepare("SELECT value FROM entries WHERE key = ?", key).executeQuery()) {
            return found.next() ? Objects.requireNonNullElse(found.getBytes(1), new byte[0]) : null;
        } catch (SQLException e) {
            throw new Broken(e);
        }
    }

    void put(byte[] key, byte[] value) {
        update("INSERT OR REPLACE INTO entries VALUES (?, ?)", key, value);
    }

    void remove(byte[] key) {
        update("DELETE FROM entries WHERE key = ?", key);
    }

    void removeAll(byte[] from, byte[] before) {
        update("DELETE FROM entries WHERE key >= ? AND key < ?", from, before);
    }

    /** Up to so many entries of a range, and fewer if they are large. */
    List<Entry> page(byte[] from, byte[] before, boolean descending, int most) {
        String query = descending
                ? "SELECT key, value FROM entries WHERE key >= ? AND key < ? ORDER BY key DESC"
                : "SELECT key, value FROM entries WHERE key >= ? AND key < ? ORDER BY key";
        List<Entry> page = new ArrayList<>();
        try (ResultSet found = prepare(query, from, before).executeQuery()) {
            for (long bytes = 0; page.size() < most && bytes < PAGE_BYTES && found.next(); ) {
                Entry entry = new Entry(found.getBytes(1), Objects.requireNonNullElse(found.getBytes(2), new byte[0]));
                page.add(entry);
                bytes += entry.key().length + entry.value().length;
            }
        } catch (SQLException e) {
            throw new Broken(e);
        }
        return page;
    }

    private void update(String statement, byte[]... arguments) {
        try {
            prepare(statement, arguments).executeUpdate();
        } catch (SQLException e) {
            throw new Broken(e);
        }
    }

    private PreparedStatement prepare(String text, byte[]... arguments) throws SQLException {
        // All long work passes through here.
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("the view's job is stopping");
        }
        PreparedStatement statement = statements.get(text);
        if (statement == null) {
            statement = connection.prepareStatement(text);
            statements.put(text, statement);
        }
        for (int index = 0; index < arguments.length; index++) {
            statement.setBytes(index + 1, arguments[index]);
        }
        return statement;
    }

    public void commit() {
        try {
            connection.commit();
        } catch (SQLException e) {
            throw new Broken(e);
        }
    }

    /** What has not been committed is lost. */
    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new Broken(e);
        }
    }
}
