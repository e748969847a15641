package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.connectors.cdc.capture.LogFollower;
import io.streamhouse.connectors.cdc.capture.Pulse;
import io.streamhouse.connectors.cdc.postgres.log.LogStream;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the transactions that {@code pgoutput} sends. */
final class WalFollower extends LogFollower {
    private final String handle;
    private final LogStream log;
    private final CutWriter cuts;
    private final PublishedTables tables;
    private final Map<Long, Message.Relation> relations = new HashMap<>();
    private Message.@Nullable Begin transaction;
    /** The relation message that came last, until a change has followed it. */
    private Message.@Nullable Relation described;

    private Stamp stamp = new Stamp(0, 0);

    WalFollower(String handle, LogStream log, CutWriter cuts, PublishedTables tables, Pulse pulse) {
        super(cuts, tables.captures(), pulse);
        this.handle = handle;
        this.log = log;
        this.cuts = cuts;
        this.tables = tables;
    }

    @Override
    protected boolean step(long nanos) throws SQLException, InterruptedException {
        Message message = log.poll(nanos);
        if (message != null) {
            handle(message);
        }
        return message != null;
    }

    private void handle(Message message) throws SQLException {
        if (message instanceof Message.Change change) {
            // A partition's changes come under its table's oid, but the first one follows a description of the
            // partition.
            if (described != null && described.oid() != change.oid()) {
                route(change.oid(), relations.get(change.oid()), described);
            }
            described = null;
            route(change.oid(), relations.get(change.oid()), change);
        } else if (message instanceof Message.Begin begin) {
            transaction = begin;
            // One past the commit record's start lies after the previous cut's position, and not after this one's.
            stamp = cuts.begin(begin.commitPosition() + 1, begin.commitMicros());
        } else if (message instanceof Message.Commit commit) {
            if (tables.hasChangeDueAt(commit.endPosition())) {
                lookBeforeCut();
            }
            committed(commit.endPosition());
        } else if (message instanceof Message.Relation relation) {
            // It may follow DDL that changed rows unseen and left the columns as they were.
            relations.put(relation.oid(), relation);
            described = relation;
            lookBeforeCut();
        } else if (message instanceof Message.Truncate truncate) {
            described = null;
            for (long oid : truncate.oids()) {
                route(oid, null, truncate);
            }
        } else if (message instanceof Message.Marker marker && marker.prefix().equals(handle)) {
            synced(Markers.sync(marker));
        } else if (message instanceof Message.Reached reached
                && !cuts.inTransaction()
                && reached.position() > cuts.position()) {
            // The server may be shutting down and waiting for this, so the cut must not need anything of it.
            cutUnaided(reached.position());
        }
    }

    private void route(long oid, Message.@Nullable Relation relation, Message change) throws SQLException {
        PostgresCapture capture = tables.withOid(oid);
        if (capture != null) {
            if (change instanceof Message.Change) {
                capture.expect(requireNonNull(transaction), requireNonNull(relation));
            }
            capture.accept(new LoggedChange(requireNonNull(transaction), relation, change), stamp);
        }
    }

    @Override
    protected void lookAtSource(Orders orders) throws SQLException {
        if (!tables.publication().intact()) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "The publication " + handle + " has been dropped or altered",
                    "Streamhouse creates it anew and copies every table again.");
        }
        tables.look(orders);
    }

    @Override
    protected void confirm(long position) throws SQLException {
        log.confirm(position);
        tables.cutAt(position);
    }

    @Override
    protected boolean awaitsLog() {
        return tables.awaitsLog();
    }
}
