package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import java.sql.SQLException;
import java.util.List;

/** What a MySQL server must allow, and how to mend it where it does not. */
final class MySqlChecks {
    private MySqlChecks() {}

    static void requireUsable(MySqlLink link, MySqlUrl url, Checklist checks) throws SQLException {
        String server = "MySQL at " + url.address();
        String version = link.text("SELECT VERSION()");
        checks.require(
                "MySQL is version 8.0 or newer",
                link.isAtLeast(8, 0) && !version.contains("MariaDB"),
                "The server at " + url.address() + " is version " + version,
                "Use MySQL 8.0 or newer.");
        checks.require(
                "It keeps a binary log",
                link.text("SELECT @@log_bin").equals("1"),
                server + " keeps no binary log",
                "Start it without skip-log-bin; on RDS, turn on automated backups.");
        requireWholeRows(link, url, checks);
        checks.require(
                "It logs what it replicates",
                !link.query(
                                "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_replica_updates', 'log_slave_updates')",
                                row -> row.getString(2))
                        .contains("OFF"),
                server + " does not log what it replicates from other servers",
                "Set log_replica_updates = ON and restart it.");
        List<Boolean> logged = link.query(
                MySqlServer.statusQuery(link),
                row -> (row.getString(3).isEmpty() || lists(row.getString(3), url)) && !lists(row.getString(4), url));
        checks.require(
                "It logs this database",
                logged.contains(true),
                server + " leaves database " + url.database() + " out of its binary log",
                "Remove binlog-do-db and binlog-ignore-db from its options, and restart it.");
        checks.require(
                "A copy can see or take locks",
                ReadViews.seesLocks(link) || mayLock(link),
                "User " + url.user()
                        + " can neither read performance_schema.metadata_locks nor lock tables, and a copy needs one of the two",
                "Turn on performance_schema and run GRANT SELECT ON performance_schema.metadata_locks TO %1$s, or run GRANT LOCK TABLES ON %2$s.* TO %1$s."
                        .formatted(MySqlLink.quote(url.user()), MySqlLink.quote(url.database())));
    }

    /** These can be changed while the server runs. */
    static void requireWholeRows(MySqlLink link, MySqlUrl url, Checklist checks) throws SQLException {
        for (List<String> setting : List.of(
                List.of("binlog_format", "ROW"),
                List.of("binlog_row_image", "FULL"),
                List.of("binlog_row_value_options", ""))) {
            for (String value : link.query("SHOW GLOBAL VARIABLES LIKE ?", row -> row.getString(2), setting.get(0))) {
                checks.require(
                        setting.get(0) + " is '" + setting.get(1) + "'",
                        value.equals(setting.get(1)),
                        "MySQL at " + url.address() + " has " + setting.get(0) + " = " + value
                                + ", so its log lacks whole rows",
                        "Run SET PERSIST " + setting.get(0) + " = '" + setting.get(1)
                                + "', and let the application connect again.");
            }
        }
    }

    private static boolean lists(String databases, MySqlUrl url) {
        return ("," + databases + ",").contains("," + url.database() + ",");
    }

    private static boolean mayLock(MySqlLink link) throws SQLException {
        return link.query("SHOW GRANTS", row -> row.getString(1)).stream()
                .anyMatch(grant -> grant.contains("LOCK TABLES") || grant.contains("ALL PRIVILEGES"));
    }
}
