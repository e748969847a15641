package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.postgres.connection.Link;
import java.sql.SQLException;
import java.util.Optional;

/** Our one replication slot. */
final class Slot {
    private static final int TAKEOVER_MILLIS = 10_000;

    private final Link link;
    private final String name;

    Slot(Link link, String name) {
        this.link = link;
        this.name = name;
    }

    /** Ends whoever is reading the slot: a fenced writer, or a dead one that the server has not noticed yet. */
    void takeOver() throws SQLException {
        link.finds(
                "SELECT pg_terminate_backend(active_pid, ?) FROM pg_replication_slots WHERE slot_name = ? AND active",
                TAKEOVER_MILLIS,
                name);
    }

    /** Where the slot would resume, unless it is gone or the server has given up its log. */
    Optional<Long> confirmedPosition() throws SQLException {
        return link.query("""
                SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots
                WHERE slot_name = ? AND confirmed_flush_lsn IS NOT NULL AND restart_lsn IS NOT NULL AND wal_status <> 'lost'""", row -> row.getLong(1), name).stream().findAny();
    }

    /** Whether every commit after the position can still be had: not if the slot was moved on, or the server set back. */
    boolean reachesBackTo(long position) throws SQLException {
        return confirmedPosition().filter(confirmed -> confirmed <= position).isPresent()
                && link.finds("SELECT WHERE pg_current_wal_lsn() - '0/0' >= ?", position);
    }

    /** How much log the server keeps for the slot. */
    Optional<Long> retainedBytes() throws SQLException {
        return link
                .query(
                        "SELECT pg_current_wal_lsn() - restart_lsn FROM pg_replication_slots WHERE slot_name = ? AND restart_lsn IS NOT NULL",
                        row -> row.getLong(1),
                        name)
                .stream()
                .findAny();
    }

    /** Waits for the transactions that are writing now to end. */
    void create() throws SQLException {
        link.finds("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", name);
    }

    void drop() throws SQLException {
        takeOver();
        link.finds("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?", name);
    }
}
