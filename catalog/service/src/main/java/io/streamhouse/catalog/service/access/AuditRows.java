package io.streamhouse.catalog.service.access;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The audit log's rows, apart from the catalog so that no cut waits for them. For one thread at a time. */
final class AuditRows implements AutoCloseable {
    private static final long KEPT_MICROS = TimeUnit.DAYS.toMicros(90);
    private static final int MOST_KEPT = 10_000_000;
    private static final int MOST_SHOWN = 100_000;

    private final AuditPlace place;
    private @Nullable Connection connection;

    AuditRows(AuditPlace place) {
        this.place = place;
    }

    /** Writing the same again does no harm. */
    void write(Collection<Audit.Entry> entries) throws IOException, SQLException {
        if (entries.isEmpty()) {
            return;
        }
        Connection open = connection();
        try (PreparedStatement put = open.prepareStatement(
                        "INSERT INTO audit (number, first_micros, last_micros, count, principal, workspace, action, object, refusal)"
                                + " VALUES ((SELECT coalesce(max(number), 0) + 1 FROM audit), ?, ?, ?, ?, ?, ?, ?, ?)"
                                + " ON CONFLICT (first_micros) DO UPDATE SET last_micros = excluded.last_micros, count = excluded.count");
                PreparedStatement old = open.prepareStatement("DELETE FROM audit WHERE first_micros < ?");
                // With both ends given, PostgreSQL uses the index.
                PreparedStatement surplus = open.prepareStatement("DELETE FROM audit WHERE number"
                        + " BETWEEN (SELECT min(number) FROM audit) AND (SELECT max(number) FROM audit) - "
                        + MOST_KEPT)) {
            for (Audit.Entry entry : entries) {
                put.setLong(1, entry.firstMicros());
                put.setLong(2, entry.lastMicros());
                put.setLong(3, entry.count());
                put.setString(4, entry.event().principal());
                put.setString(5, entry.event().workspace());
                put.setString(6, entry.event().action());
                put.setString(7, entry.event().object());
                put.setString(8, entry.event().refusal());
                put.addBatch();
            }
            put.executeBatch();
            old.setLong(1, entries.iterator().next().firstMicros() - KEPT_MICROS);
            old.executeUpdate();
            surplus.executeUpdate();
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
                        + " (SELECT * FROM audit ORDER BY number DESC LIMIT ?) AS newest WHERE principal = coalesce(?, principal) ORDER BY number DESC")) {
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
            open.commit();
        } catch (SQLException e) {
            close();
            throw e;
        }
        return entries;
    }

    private Connection connection() throws IOException, SQLException {
        if (connection == null) {
            connection = place.open();
        }
        return connection;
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
