package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Captures;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Follows live tables to their new names. A table keeps its old name until the cuts have passed the moment at which the
 * new one was seen, or a swap would show rows from before it was ready.
 */
final class Renames {
    private final SourceSpec source;
    private final Captures<TableShape, PostgresCapture> captures;
    private final Link link;

    /** New names by old ones. */
    private Map<TableName, TableName> waiting = Map.of();

    private long position;

    Renames(SourceSpec source, Captures<TableShape, PostgresCapture> captures, Link link) {
        this.source = source;
        this.captures = captures;
        this.link = link;
    }

    /** The position that a cut must pass for some table to get its new name, or 0. */
    long awaitedPosition() {
        return waiting.isEmpty() ? 0 : position;
    }

    /** Renames what is due. Returns the shapes by their names here, less any new table whose name is not free yet. */
    Map<TableName, TableShape> place(List<TableShape> shapes, long lastCutPosition) throws SQLException {
        passPolicies(shapes);
        Map<Long, TableName> live = new HashMap<>();
        captures.each((name, capture) -> capture.liveOid().ifPresent(oid -> live.put(oid, name)));
        Map<TableName, TableName> moves = new HashMap<>();
        for (TableShape shape : shapes) {
            TableName name = live.get(shape.oid());
            if (name != null && !name.equals(source.localName(shape.name()))) {
                moves.put(name, source.localName(shape.name()));
            }
        }
        if (!waiting.entrySet().containsAll(moves.entrySet())) {
            position = CopySnapshot.take(link).position();
        }
        if (!moves.isEmpty() && lastCutPosition >= position) {
            captures.rename(moves);
            moves.clear();
        }
        waiting = moves;
        Map<TableName, TableShape> placed = new LinkedHashMap<>();
        for (TableShape shape : shapes) {
            TableName old = live.get(shape.oid());
            TableName name = source.localName(shape.name());
            if (old != null && moves.containsKey(old)) {
                placed.put(old, shape);
            } else if (!moves.containsKey(name)) {
                placed.put(name, shape);
            }
        }
        return placed;
    }

    /** A table that is not live is dropped, and copied under its new name. */
    private void passPolicies(List<TableShape> shapes) {
        Map<Long, TableShape> byOid = new HashMap<>();
        shapes.forEach(shape -> byOid.put(shape.oid(), shape));
        captures.each((name, capture) -> {
            RowMapping known = capture.known();
            if (known == null || capture.live() != null) {
                return;
            }
            TableShape now = byOid.get(known.shape().oid());
            // Another server may have given the oid to another table.
            if (now != null
                    && !name.equals(source.localName(now.name()))
                    && (!captures.logLost() || known.shape().sameColumns(now))) {
                captures.passPolicies(name, source.localName(now.name()));
            }
        });
    }
}
