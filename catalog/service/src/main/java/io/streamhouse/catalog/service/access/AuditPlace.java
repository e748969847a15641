package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.catalog.service.lease.SharedDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.sqlite.SQLiteConfig;

/** Where the audit log's table is. */
public sealed interface AuditPlace {
    int FORMAT = 1;

    /** A connection, not in auto-commit mode, to a table of this build's format. */
    Connection open() throws IOException, SQLException;

    /** A SQLite file. */
    record File(Path file) implements AuditPlace {
        @Override
        public Connection open() throws IOException, SQLException {
            if (!Files.exists(file)) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            SQLiteConfig config = new SQLiteConfig();
            config.setJournalMode(SQLiteConfig.JournalMode.WAL);
            config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
            return prepare(
                    config.createConnection(
                            "jdbc:sqlite:" + file.toAbsolutePath().toUri()),
                    opened -> {},
                    "PRAGMA user_version",
                    "INTEGER",
                    "PRAGMA user_version = " + FORMAT);
        }
    }

    /** The database that the servers share. Only the leader writes there. */
    record Shared(Lease lease) implements AuditPlace {
        @Override
        public Connection open() throws SQLException {
            if (!lease.isHeld()) {
                throw new SQLException("the lease is not held");
            }
            return prepare(
                    lease.database().connect(Duration.ofSeconds(10)),
                    statement -> {
                        SharedDatabase.endWriters(statement.getConnection(), "audit");
                        statement.execute("CREATE TABLE IF NOT EXISTS audit_format (version INTEGER NOT NULL)");
                    },
                    "SELECT coalesce(max(version), 0) FROM audit_format",
                    "BIGINT",
                    "INSERT INTO audit_format VALUES (" + FORMAT + ")");
        }
    }

    /** What comes before the version is read. */
    interface Start {
        void run(Statement statement) throws SQLException;
    }

    private static Connection prepare(
            Connection opened, Start start, String readVersion, String numberType, String writeVersion)
            throws SQLException {
        try (Statement statement = opened.createStatement()) {
            opened.setAutoCommit(false);
            start.run(statement);
            int version;
            try (ResultSet found = statement.executeQuery(readVersion)) {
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
                statement.execute("CREATE TABLE audit (number " + numberType + " PRIMARY KEY,"
                        + " first_micros BIGINT NOT NULL UNIQUE, last_micros BIGINT NOT NULL, count BIGINT NOT NULL,"
                        + " principal TEXT NOT NULL, workspace TEXT NOT NULL, action TEXT NOT NULL,"
                        + " object TEXT NOT NULL, refusal TEXT)");
                statement.execute(writeVersion);
            }
            opened.commit();
            return opened;
        } catch (SQLException | RuntimeException e) {
            opened.close();
            throw e;
        }
    }
}
