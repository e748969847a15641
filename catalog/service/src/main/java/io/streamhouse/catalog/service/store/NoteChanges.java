package io.streamhouse.catalog.service.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** New texts for some of one table's notes, by name. Null removes a note. */
record NoteChanges(Map<String, @Nullable String> texts) {
    void write(Connection connection, long tableId) throws SQLException {
        try (PreparedStatement put = connection.prepareStatement("INSERT INTO notes VALUES (?, ?, ?)"
                        + " ON CONFLICT (id, name) DO UPDATE SET document = excluded.document");
                PreparedStatement remove = connection.prepareStatement("DELETE FROM notes WHERE id = ? AND name = ?")) {
            for (Map.Entry<String, @Nullable String> note : texts.entrySet()) {
                PreparedStatement statement = note.getValue() == null ? remove : put;
                statement.setLong(1, tableId);
                statement.setString(2, note.getKey());
                if (note.getValue() != null) {
                    statement.setString(3, note.getValue());
                }
                statement.addBatch();
            }
            put.executeBatch();
            remove.executeBatch();
        }
    }
}
