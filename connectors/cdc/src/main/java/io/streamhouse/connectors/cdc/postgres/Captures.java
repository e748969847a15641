package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.shape.Shapes;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.storage.cut.CutWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the tables of a source, kept in step with its catalog. For the log's thread alone, but for {@link #notices}. */
final class Captures implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Captures.class);

    private final IngestContext context;
    private final CutWriter cuts;
    private final Copies copies;
    private final Link link;
    private final Map<TableName, Capture> byName = new HashMap<>();
    private Map<Long, Capture> byOid = Map.of();
    private volatile List<String> notices = List.of();

    /** Statements on the link must give up at once on a lock, since the log waits for them. */
    Captures(IngestContext context, CutWriter cuts, Copies copies, Link link) {
        this.context = context;
        this.cuts = cuts;
        this.copies = copies;
        this.link = link;
    }

    void restore(List<Assignment.Captured> tables, boolean logIntact) {
        tables.forEach(each -> named(each.table().name()).restore(each, logIntact));
    }

    private Capture named(TableName name) {
        return byName.computeIfAbsent(name, key -> new Capture(context, cuts, copies, name));
    }

    @Nullable
    Capture withOid(long oid) {
        return byOid.get(oid);
    }

    Collection<Capture> all() {
        return byName.values();
    }

    /** About tables that have no place here, and so no row in the system tables. */
    List<String> notices() {
        return notices;
    }

    /** Reads the source's catalog, and starts, restarts, refuses and drops tables to match it. */
    void look(Orders orders) throws SQLException {
        Map<Long, Capture> present = new HashMap<>();
        Set<TableName> names = new HashSet<>();
        List<String> homeless = new ArrayList<>();
        for (TableShape shape : Shapes.selected(link, context.source())) {
            TableName name = context.source().localName(shape.name());
            try {
                Capture capture = named(name);
                capture.look(shape, link, orders);
                present.put(shape.oid(), capture);
                names.add(name);
            } catch (StreamhouseException e) {
                if (e.code() != ErrorCode.ALREADY_EXISTS) {
                    throw e;
                }
                homeless.add(shape.name() + " is not replicated. " + StreamhouseException.describe(e));
            }
        }
        for (TableName gone :
                byName.keySet().stream().filter(name -> !names.contains(name)).toList()) {
            requireNonNull(byName.remove(gone)).drop();
        }
        byOid = present;
        notices = List.copyOf(homeless);
        unpublishOthers();
    }

    /** A table that lost its key must go at once: while it is published, the application cannot update it. */
    private void unpublishOthers() throws SQLException {
        Publication publication = new Publication(link, context.source().handle());
        for (Map.Entry<Long, TableName> member : publication.members().entrySet()) {
            Capture capture = byOid.get(member.getKey());
            if (capture == null || !capture.published()) {
                try {
                    publication.remove(member.getValue());
                } catch (SQLException e) {
                    if (PostgresErrors.isOutage(e)) {
                        throw e;
                    }
                    LOG.info(
                            "{} stays in the publication until the next look: {}",
                            member.getValue(),
                            PostgresErrors.message(e));
                }
            }
        }
    }

    @Override
    public void close() {
        byName.values().forEach(Capture::close);
    }
}
