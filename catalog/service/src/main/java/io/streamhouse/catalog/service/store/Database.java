package io.streamhouse.catalog.service.store;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.cut.TablePoint;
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
import java.util.stream.Stream;
import org.sqlite.SQLiteConfig;

/** The catalog's rows in SQLite. For one thread at a time. */
final class Database implements AutoCloseable {
    private final Path file;
    private final Seal seal;
    private Connection connection;

    Database(Path file, Seal seal) throws SQLException {
        this.file = file;
        this.seal = seal;
        connection = connect();
        try {
            Migrations.apply(connection);
            sealPlainDocuments();
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private Connection connect() throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        // A position is confirmed to the source once its cut is stored, so a stored cut must survive a power cut.
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        Connection opened =
                config.createConnection("jdbc:sqlite:" + file.toAbsolutePath().toUri());
        opened.setAutoCommit(false);
        return opened;
    }

    /** Earlier formats stored passwords as they are. The checkpoint takes them out of the file too. */
    private void sealPlainDocuments() throws SQLException {
        List<Edit.Write> writes = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            for (Kind kind : Stream.of(Kind.values()).filter(Kind::isSealed).toList()) {
                try (ResultSet rows = statement.executeQuery("SELECT id, document FROM " + kind.table)) {
                    while (rows.next()) {
                        if (!Seal.isSealed(rows.getString(2))) {
                            writes.add(new Edit.Write(
                                    kind, rows.getLong(1), Json.read(rows.getString(2), JsonNode.class)));
                        }
                    }
                }
            }
            if (!writes.isEmpty()) {
                write(writes);
                connection.setAutoCommit(true);
                statement.execute("PRAGMA wal_checkpoint(TRUNCATE)");
            }
        }
        connection.setAutoCommit(false);
    }

    Image load(long urgency) throws SQLException {
        Map<Long, TableRecord> tables = read(Kind.TABLE, TableRecord.class);
        Map<Long, Map<Long, TablePoint>> points = new HashMap<>();
        read(Kind.POINT, TablePoint.class)
                .forEach((id, point) -> points.computeIfAbsent(
                                requireNonNull(tables.get(id)).table().sourceId(), source -> new HashMap<>())
                        .put(id, point));
        Map<Long, CutRecord> cuts = new HashMap<>();
        Map<Long, CutHistory> histories = new HashMap<>();
        read(Kind.CUT, CutRecord.class).forEach((id, head) -> {
            CutRecord whole = head.withPoints(points.getOrDefault(id, Map.of()));
            cuts.put(id, whole);
            histories.put(id, CutHistory.EMPTY.with(whole.cut()));
        });
        Image image = new Image(
                read(Kind.GLOBALS, Globals.class).getOrDefault(Edit.GLOBALS_ID, new Globals(0, false)),
                read(Kind.SOURCE, SourceRecord.class),
                tables,
                read(Kind.LAKE, LakeRecord.class),
                read(Kind.OBJECT, ContinuousObject.class),
                new Access(read(Kind.ACCESS, AccessRecord.class)),
                read(Kind.TIMELINE, Timeline.class),
                Map.copyOf(cuts),
                Map.copyOf(histories),
                Holds.NONE,
                urgency);
        connection.commit();
        return image;
    }

    private <T> Map<Long, T> read(Kind kind, Class<T> type) throws SQLException {
        Map<Long, T> found = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id, document FROM " + kind.table)) {
            while (rows.next()) {
                found.put(rows.getLong(1), Json.read(seal.open(rows.getString(2)), type));
            }
        }
        return Map.copyOf(found);
    }

    Map<String, String> notes(long tableId, String prefix) throws SQLException {
        Map<String, String> found = new HashMap<>();
        try (PreparedStatement statement = connection.prepareStatement(
                "SELECT name, document FROM notes WHERE id = ? AND name >= ? AND name < ?")) {
            statement.setLong(1, tableId);
            statement.setString(2, prefix);
            statement.setString(3, prefix + Character.toString(Character.MAX_CODE_POINT));
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    found.put(rows.getString(1), rows.getString(2));
                }
            }
        }
        connection.commit();
        return found;
    }

    void write(List<Edit.Write> writes) throws SQLException {
        for (Edit.Write write : writes) {
            Object document = write.document();
            if (document instanceof NoteChanges notes) {
                notes.write(connection, write.id());
                continue;
            }
            String sql = document == null
                    ? "DELETE FROM " + write.kind().table + " WHERE id = ?"
                    : "INSERT INTO " + write.kind().table
                            + " VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET document = excluded.document";
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setLong(1, write.id());
                if (document != null) {
                    String text = Json.write(document);
                    statement.setString(2, write.kind().isSealed() ? seal.seal(text) : text);
                }
                statement.executeUpdate();
            }
        }
        connection.commit();
    }

    /** After a failed write SQLite may or may not have rolled back by itself; a new connection has no doubt. */
    void reconnect() throws SQLException {
        connection.close();
        connection = connect();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
