package io.streamhouse.catalog.service.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** A file that one server has to itself. */
final class SqliteDatabase implements Database {
    private final Path file;
    private final Documents documents;
    private @Nullable Connection connection;

    SqliteDatabase(Path file, Seal seal) {
        this.file = file;
        documents = new Documents(seal);
    }

    private Connection connection() throws SQLException {
        if (connection == null) {
            SQLiteConfig config = new SQLiteConfig();
            config.setJournalMode(SQLiteConfig.JournalMode.WAL);
            // A position is confirmed to the source once its cut is stored, so a stored cut must survive a power cut.
            config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
            config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
            connection = config.createConnection(
                    "jdbc:sqlite:" + file.toAbsolutePath().toUri());
            connection.setAutoCommit(false);
        }
        return connection;
    }

    @Override
    public Image load(long urgency) throws SQLException {
        Connection open = connection();
        Migrations.apply(open, "TEXT");
        open.commit();
        // Earlier formats stored passwords as they are. The checkpoint takes them out of the file too.
        List<Edit.Write> plain = Documents.unsealed(open);
        if (!plain.isEmpty()) {
            write(plain);
            open.setAutoCommit(true);
            try (Statement statement = open.createStatement()) {
                statement.execute("PRAGMA wal_checkpoint(TRUNCATE)");
            }
            open.setAutoCommit(false);
        }
        Image image = documents.load(open, urgency);
        open.commit();
        return image;
    }

    @Override
    public Map<String, String> notes(long tableId, String prefix) throws SQLException {
        Map<String, String> found = Documents.notes(connection(), tableId, prefix);
        connection().commit();
        return found;
    }

    @Override
    public void write(List<Edit.Write> writes) throws SQLException {
        documents.write(connection(), writes);
        connection().commit();
    }

    /** After a failed write SQLite may or may not have rolled back by itself; a new connection has no doubt. */
    @Override
    public boolean settle() throws SQLException {
        close();
        return true;
    }

    @Override
    public void awaitCurrent() {}

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public String advice() {
        return "Check that the file is readable and the disk has room, or restore it from a backup.";
    }

    @Override
    public String toString() {
        return file.toString();
    }

    @Override
    public void close() throws SQLException {
        Connection open = connection;
        connection = null;
        if (open != null) {
            open.close();
        }
    }
}
