package io.streamhouse.connectors.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.connectors.cdc.capture.LogFollower;
import io.streamhouse.connectors.cdc.capture.Pulse;
import io.streamhouse.connectors.cdc.mysql.log.BinaryLog;
import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import io.streamhouse.connectors.cdc.mysql.log.LogPlace;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import io.streamhouse.connectors.cdc.mysql.statement.Effect;
import io.streamhouse.connectors.cdc.mysql.statement.Effects;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the transactions of the binary log. It may start before the last cut, to find prepared XA transactions again. */
final class BinlogFollower extends LogFollower {
    /** What the follower reads from and writes to. */
    record Parts(
            MySqlServer server, BinaryLog log, LogEnds ends, FollowedTables tables, PreparedTransactions prepared) {}

    private final Parts parts;
    private final FollowedTables tables;
    private final CutWriter cuts;
    private final String database;
    private final Bookmark start;
    private final Map<Long, TableMap> maps = new HashMap<>();
    private LogPlace place;
    /** Null while reading what the last cut has already. */
    private @Nullable Stamp stamp;
    /** The id of the open transaction if it is one of XA, and where its changes go. */
    private String xaId = "";

    private @Nullable HeldEvents xaChanges;
    private long synced;

    /** The place is where the log has begun. */
    BinlogFollower(Parts parts, CutWriter cuts, Pulse pulse, String database, Bookmark start, LogPlace place) {
        super(cuts, parts.tables().captures(), pulse);
        this.parts = parts;
        this.cuts = cuts;
        this.database = database;
        this.start = start;
        this.place = place;
        tables = parts.tables();
    }

    @Override
    protected boolean step(long nanos) throws SQLException, InterruptedException {
        LogMessage message = parts.log().poll(nanos);
        if (message instanceof LogMessage.Rows rows) {
            change(new TableChange.Rows(position() + 1, requireNonNull(maps.get(rows.tableId())), rows));
        } else if (message instanceof TableMap map) {
            maps.put(map.id(), map);
        } else if (message instanceof LogMessage.Begin begin) {
            place = begin.place();
            stamp = position() < start.position() ? null : cuts.begin(position() + 1, begin.commitMicros());
        } else if (message instanceof LogMessage.Reached reached) {
            reach(reached.place());
        } else if (message instanceof LogMessage.Query query) {
            statement(Effects.of(query, database));
        } else if (message instanceof LogMessage.Prepare prepare) {
            xaChanges = null;
            if (prepare.onePhase()) {
                endPrepared(xaId, true);
            }
        } else if (message instanceof LogMessage.Gap gap) {
            change(new TableChange.Unlogged(position() + 1, gap.reason(), false));
        }
        if (!cuts.inTransaction() && position() >= start.position()) {
            noteEnd(parts.ends().reachedBy(position()));
        }
        return message != null;
    }

    private long position() {
        return place.position(start.shift());
    }

    private void reach(LogPlace next) throws SQLException {
        place = next;
        maps.clear();
        xaChanges = null;
        if (position() >= start.position()) {
            parts.server().followed(position());
            tables.settle(position());
            committed(position());
        }
    }

    /** An idle source's cuts get their times from here. */
    private void noteEnd(LogEnds.@Nullable End end) throws SQLException {
        if (end != null) {
            if (end.sync() > synced) {
                synced = end.sync();
                tables.catalogChanged();
            }
            synced(end.sync());
            cuts.begin(position(), end.timeMicros());
            reach(place);
        }
    }

    private void change(TableChange change) {
        if (xaChanges != null) {
            xaChanges.add(change);
        } else if (stamp != null && change instanceof TableChange.Rows rows) {
            tables.accept(new TableChange.Rows(position() + 1, rows.table(), rows.rows()), stamp);
        } else if (change instanceof TableChange.Unlogged unlogged && position() >= start.position()) {
            tables.acceptForAll(
                    new TableChange.Unlogged(position() + 1, unlogged.reason(), unlogged.routine()),
                    new Stamp(position() + 1, 0));
        }
    }

    private void statement(Effect effect) {
        long position = position() + 1;
        if (effect instanceof Effect.XaStart xa) {
            xaId = xa.id();
            xaChanges = parts.prepared().start(xaId, place);
        } else if (effect instanceof Effect.XaEnd xa) {
            endPrepared(xa.id(), xa.committed());
        } else if (effect instanceof Effect.ReplaceAll all) {
            change(new TableChange.Unlogged(position, all.reason(), true));
        } else if (effect instanceof Effect.Rollback && xaChanges != null) {
            change(new TableChange.Unlogged(position, "an XA transaction took back changes that it had logged", false));
        } else if (stamp != null && !(effect instanceof Effect.None)) {
            statement(effect, position, stamp);
        }
    }

    private void statement(Effect effect, long position, Stamp open) {
        if (effect instanceof Effect.Rollback) {
            // It is logged only if the transaction also wrote to a table that cannot roll back.
            maps.values()
                    .forEach(map -> tables.accept(
                            map.name(),
                            new TableChange.Unlogged(
                                    position, "a transaction took back changes that it had logged", true),
                            open));
            return;
        }
        if (effect instanceof Effect.Truncate truncate) {
            tables.accept(truncate.table(), new TableChange.Truncate(position), open);
        } else if (effect instanceof Effect.Alter alter) {
            tables.accept(alter.table(), new TableChange.Alter(position, alter), open);
        } else if (effect instanceof Effect.Replace replace) {
            replace.moves().forEach(move -> tables.passPolicies(move.from(), move.to()));
            if (replace.dropped()) {
                replace.tables().forEach(tables::dropped);
            }
            replace.tables()
                    .forEach(table -> tables.accept(
                            table,
                            new TableChange.Unlogged(position, "it was altered, renamed or dropped", false),
                            open));
        }
        tables.catalogChanged();
        lookBeforeCut();
    }

    private void endPrepared(String id, boolean committed) {
        try (PreparedTransactions.Prepared prepared = parts.prepared().end(id).orElse(null)) {
            if (committed && prepared != null) {
                prepared.changes().replay(this::change);
            } else if (committed) {
                change(new TableChange.Unlogged(
                        position() + 1,
                        "an XA transaction committed that was prepared before the log was read",
                        false));
            }
        }
    }

    @Override
    protected void lookAtSource(Orders orders) throws SQLException {
        tables.look(orders, position());
    }

    @Override
    protected boolean mayCut() {
        return tables.settled();
    }

    @Override
    protected String bookmark() {
        return Json.write(start.moved(place, parts.prepared().oldest().orElse(place)));
    }

    /** MySQL keeps its log by age, not for its readers. */
    @Override
    protected void confirm(long position) {}
}
