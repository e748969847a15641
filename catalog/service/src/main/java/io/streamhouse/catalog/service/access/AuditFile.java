package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** The audit log's rows in SQLite, apart from the catalog so that no cut waits for them. For one thread at a time. */
final class AuditFile implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final long KEPT_MICROS = TimeUnit.DAYS.toMicros(90);
    private static final int MOST_KEPT = 10_000_000;
    private static final int MOST_SHOWN = 100_000;

    private final Path file;
    private @Nullable Connection connection;

    AuditFile(Path file) {
        this.file = file;
    }

    void write(List<Audit.Entry> entries) throws IOException, SQLException {
        if (entries.isEmpty()) {
            return;
        }
        Connection open = connection();
        try (PreparedStatement put = open.prepareStatement(
                        "INSERT INTO audit (first_micros, last_micros, count, principal, workspace, action, object, refusal)"
                                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (first_micros)"
                                + " DO UPDATE SET last_micros = excluded.last_micros, count = excluded.count");
                PreparedStatement trim = open.prepareStatement(
                        "DELETE FROM audit WHERE first_micros < ? OR number <= (SELECT max(number) FROM audit) - ?")) {
            for (Audit.Entry entry : entries) {
                put.setLong(1, entry.firstMicros());
                put.setLong(2, entry.lastMicros());
                put.setLong(3, entry.count());
                put.setString(4, entry.event().principal());
                put.setString(5, entry.event().workspace());
                put.setString(6, entry.event().action());
                put.setString(7, entry.event().object());
                put.setString(8, entry.event().refusal());
                put.executeUpdate();
            }
            trim.setLong(1, entries.get(0).firstMicros() - KEPT_MICROS);
            trim.setLong(2, MOST_KEPT);
            trim.executeUpdate();
            open.commit();
        } catch (SQLException e) {
            close();
            throw e;
        }
    }

    /** The newest first. Without a principal, everyone's. */
    List<Audit.Entry> newest(@Nullable String principal) throws IOException, SQLException {
        List<Audit.Entry> entries = new ArrayList<>();
        Connection open = connection();
        try (PreparedStatement query = open.prepareStatement(
                "SELECT principal, workspace, action, object, refusal, first_micros, last_micros, count FROM"
                        + " (SELECT * FROM audit ORDER BY number DESC LIMIT ?) WHERE principal = coalesce(?, principal)")) {
            query.setInt(1, MOST_SHOWN);
            query.setString(2, principal);
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    entries.add(new Audit.Entry(
                            new Audit.Event(
                                    rows.getString(1),
                                    rows.getString(2),
                                    rows.getString(3),
                                    rows.getString(4),
                                    rows.getString(5)),
                            rows.getLong(6),
                            rows.getLong(7),
                            rows.getLong(8)));
                }
            }
        }
        open.commit();
        return entries;
    }

    private Connection connection() throws IOException, SQLException {
        if (connection != null) {
            return connection;
        }
        if (!Files.exists(file)) {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        Connection opened =
                config.createConnection("jdbc:sqlite:" + file.toAbsolutePath().toUri());
        try {
            opened.setAutoCommit(false);
            prepare(opened);
        } catch (SQLException | RuntimeException e) {
            opened.close();
            throw e;
        }
        connection = opened;
        return opened;
    }

    private static void prepare(Connection opened) throws SQLException {
        try (Statement statement = opened.createStatement()) {
            int version;
            try (ResultSet found = statement.executeQuery("PRAGMA user_version")) {
                found.next();
                version = found.getInt(1);
            }
            if (version > FORMAT) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        "The audit log has format version " + version + ", and this build reads up to " + FORMAT,
                        "Run the newer Streamhouse that wrote it.");
            }
            if (version == 0) {
                statement.execute("CREATE TABLE audit (number INTEGER PRIMARY KEY, first_micros BIGINT NOT NULL UNIQUE,"
                        + " last_micros BIGINT NOT NULL, count BIGINT NOT NULL, principal TEXT NOT NULL,"
                        + " workspace TEXT NOT NULL, action TEXT NOT NULL, object TEXT NOT NULL, refusal TEXT)");
                statement.execute("PRAGMA user_version = " + FORMAT);
            }
            opened.commit();
        }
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
