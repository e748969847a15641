package io.streamhouse.catalog.service.store;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.cut.TablePoint;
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

/** The catalog's rows, in SQL that SQLite and PostgreSQL both take. The caller commits. */
final class Documents {
    private final Seal seal;

    Documents(Seal seal) {
        this.seal = seal;
    }

    /** The documents that should be encrypted and are not. */
    static List<Edit.Write> unsealed(Connection connection) throws SQLException {
        List<Edit.Write> writes = new ArrayList<>();
        for (Kind kind : Stream.of(Kind.values()).filter(Kind::isSealed).toList()) {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("SELECT id, document FROM " + kind.table)) {
                while (rows.next()) {
                    if (!Seal.isSealed(rows.getString(2))) {
                        writes.add(new Edit.Write(kind, rows.getLong(1), Json.read(rows.getString(2), JsonNode.class)));
                    }
                }
            }
        }
        return writes;
    }

    Image load(Connection connection, long urgency) throws SQLException {
        Map<Long, TableRecord> tables = read(connection, Kind.TABLE, TableRecord.class);
        Map<Long, Map<Long, TablePoint>> points = new HashMap<>();
        read(connection, Kind.POINT, TablePoint.class)
                .forEach((id, point) -> points.computeIfAbsent(
                                requireNonNull(tables.get(id)).table().sourceId(), source -> new HashMap<>())
                        .put(id, point));
        Map<Long, CutRecord> cuts = new HashMap<>();
        Map<Long, CutHistory> histories = new HashMap<>();
        read(connection, Kind.CUT, CutRecord.class).forEach((id, head) -> {
            CutRecord whole = head.withPoints(points.getOrDefault(id, Map.of()));
            cuts.put(id, whole);
            histories.put(id, CutHistory.EMPTY.with(whole.cut()));
        });
        return new Image(
                read(connection, Kind.GLOBALS, Globals.class).getOrDefault(Edit.GLOBALS_ID, new Globals(0, false)),
                read(connection, Kind.SOURCE, SourceRecord.class),
                tables,
                read(connection, Kind.LAKE, LakeRecord.class),
                read(connection, Kind.OBJECT, ContinuousObject.class),
                new Access(read(connection, Kind.ACCESS, AccessRecord.class)),
                read(connection, Kind.TIMELINE, Timeline.class),
                Map.copyOf(cuts),
                Map.copyOf(histories),
                Holds.NONE,
                urgency);
    }

    private <T> Map<Long, T> read(Connection connection, Kind kind, Class<T> type) throws SQLException {
        Map<Long, T> found = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id, document FROM " + kind.table)) {
            while (rows.next()) {
                found.put(rows.getLong(1), Json.read(seal.open(rows.getString(2)), type));
            }
        }
        return Map.copyOf(found);
    }

    static Map<String, String> notes(Connection connection, long tableId, String prefix) throws SQLException {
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
        return found;
    }

    void write(Connection connection, List<Edit.Write> writes) throws SQLException {
        for (int from = 0, to; from < writes.size(); from = to) {
            Edit.Write first = writes.get(from);
            to = from + 1;
            if (first.document() instanceof NoteChanges notes) {
                notes.write(connection, first.id());
                continue;
            }
            // One round trip for all the points of a cut.
            while (to < writes.size()
                    && first.kind() != Kind.NOTES
                    && sql(writes.get(to)).equals(sql(first))) {
                to++;
            }
            writeAlike(connection, writes.subList(from, to));
        }
    }

    private void writeAlike(Connection connection, List<Edit.Write> writes) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql(writes.get(0)))) {
            for (Edit.Write write : writes) {
                statement.setLong(1, write.id());
                Object document = write.document();
                if (document != null) {
                    String text = Json.write(document);
                    statement.setString(2, write.kind().isSealed() ? seal.seal(text) : text);
                }
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    private static String sql(Edit.Write write) {
        return write.document() == null
                ? "DELETE FROM " + write.kind().table + " WHERE id = ?"
                : "INSERT INTO " + write.kind().table
                        + " VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET document = excluded.document";
    }
}
