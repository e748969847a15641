package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import java.sql.SQLException;

/** What a Postgres server must allow, and how to mend it where it does not. */
final class SourceChecks {
    /** The first whose {@code pgoutput} passes markers on. */
    private static final int OLDEST_VERSION = 14;

    private SourceChecks() {}

    static void requireUsable(Link link, PostgresUrl url, Checklist checks) throws SQLException {
        String server = "Postgres at " + url.address();
        checks.require(
                "Postgres is version " + OLDEST_VERSION + " or newer",
                holds(link, "current_setting('server_version_num')::int >= " + OLDEST_VERSION * 10_000),
                server + " is older than version " + OLDEST_VERSION,
                "Upgrade it.");
        checks.require(
                "It is a primary",
                holds(link, "NOT pg_is_in_recovery()"),
                server + " is a standby",
                "Point the source at the primary.");
        checks.require(
                "wal_level is logical",
                holds(link, "current_setting('wal_level') = 'logical'"),
                server + " does not have wal_level = logical",
                "Run ALTER SYSTEM SET wal_level = logical and restart it; on RDS, set rds.logical_replication = 1.");
        checks.require(
                "The user may replicate",
                holds(link, """
                EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)
                        OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER'))"""),
                "User " + url.user() + " may not replicate from " + server,
                "Run ALTER ROLE " + Link.quote(url.user()) + " REPLICATION; on RDS, grant it rds_replication.");
    }

    /** For a source that has no slot and no publication yet. */
    static void requireRoom(Link link, PostgresUrl url, Checklist checks) throws SQLException {
        String server = "Postgres at " + url.address();
        checks.require(
                "The user may create a publication",
                holds(link, "has_database_privilege(current_database(), 'CREATE')"),
                "User " + url.user() + " may not create a publication in database " + url.database(),
                "Run GRANT CREATE ON DATABASE " + Link.quote(url.database()) + " TO " + Link.quote(url.user()) + ".");
        checks.require(
                "A replication slot is free",
                holds(
                        link,
                        "(SELECT count(*) FROM pg_replication_slots) < current_setting('max_replication_slots')::int"),
                server + " has no free replication slot",
                "Drop one that pg_replication_slots shows to be unused, or raise max_replication_slots and restart it.");
        checks.require(
                "A WAL sender is free",
                holds(link, "(SELECT count(*) FROM pg_stat_replication) < current_setting('max_wal_senders')::int"),
                server + " has no free WAL sender",
                "Raise max_wal_senders and restart it.");
    }

    private static boolean holds(Link link, String condition) throws SQLException {
        return link.finds("SELECT 1 WHERE " + condition);
    }
}
