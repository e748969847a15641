package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Captures;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.shape.Shapes;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the captures and the publication in step with the source's catalog. For the log's thread alone. */
final class PublishedTables {
    private static final Logger LOG = LoggerFactory.getLogger(PublishedTables.class);

    private final SourceSpec source;
    private final Captures<TableShape, PostgresCapture> captures;
    private final Link link;
    private final Publication publication;
    private Map<Long, PostgresCapture> byOid = Map.of();

    /** Statements on the link must give up at once on a lock, since the log waits for them. */
    PublishedTables(SourceSpec source, Captures<TableShape, PostgresCapture> captures, Link link) {
        this.source = source;
        this.captures = captures;
        this.link = link;
        publication = new Publication(link, source.handle());
    }

    Captures<TableShape, PostgresCapture> captures() {
        return captures;
    }

    Publication publication() {
        return publication;
    }

    @Nullable
    PostgresCapture withOid(long oid) {
        return byOid.get(oid);
    }

    void look(Orders orders) throws SQLException {
        byOid = captures.look(Shapes.selected(link, source), TableShape::oid, orders);
        unpublishOthers();
    }

    /** A table that lost its key must go at once: while it is published, the application cannot update it. */
    private void unpublishOthers() throws SQLException {
        for (Map.Entry<Long, TableName> member : publication.members().entrySet()) {
            PostgresCapture capture = byOid.get(member.getKey());
            if (capture == null || capture.refused()) {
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
}
