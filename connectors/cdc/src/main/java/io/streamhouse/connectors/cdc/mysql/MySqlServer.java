package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.mysql.log.LogPlace;
import io.streamhouse.connectors.cdc.mysql.value.CharacterSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One server and its binary log, as all the threads of a writer know them. */
final class MySqlServer {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final MySqlUrl url;
    private final Bookmark start;
    private final Map<String, CharacterSet> characterSets = new ConcurrentHashMap<>();
    private volatile long followed;

    MySqlServer(MySqlUrl url, Bookmark start) {
        this.url = url;
        this.start = start;
    }

    static String identity(MySqlLink link) throws SQLException {
        return link.text("SELECT @@server_uuid");
    }

    /** The query that says where the log ends, and which databases it leaves out. It has had two names. */
    static String statusQuery(MySqlLink link) throws SQLException {
        return link.isAtLeast(8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    /** Every transaction that any session can see ends before this. The last few before it may not be visible yet. */
    static LogPlace endOfLog(MySqlLink link) throws SQLException {
        return link.query(statusQuery(link), row -> new LogPlace(row.getString(1), row.getLong(2), 0))
                .get(0);
    }

    /** The same, as a position. */
    long end(MySqlLink link) throws SQLException {
        return endOfLog(link).position(start.shift());
    }

    /** Fails if the address leads to another server, whose positions would mean nothing here. */
    MySqlLink open(Duration patience) throws SQLException {
        MySqlLink link = MySqlLink.open(url, patience);
        try {
            if (!identity(link).equals(start.server())) {
                throw new SQLException("another server answers there", "08000");
            }
            return link;
        } catch (SQLException e) {
            link.close();
            throw e;
        }
    }

    CharacterSet characterSet(String name) {
        return characterSets.computeIfAbsent(
                name,
                missing -> CharacterSet.unicode(name).orElseGet(() -> {
                    try (MySqlLink link = open(PATIENCE)) {
                        return CharacterSet.asked(name, link);
                    } catch (SQLException e) {
                        throw MySqlErrors.explain(url, e);
                    }
                }));
    }

    /** The log's thread has handed on every change before this position. */
    long followed() {
        return followed;
    }

    void followed(long position) {
        followed = position;
    }
}
