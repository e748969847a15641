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
import java.util.stream.LongStream;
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
    private final Renames renames;
    private Map<Long, PostgresCapture> byOid = Map.of();
    private long lastCutPosition;

    /** The least that a table waits for the log to pass, or 0. */
    private long awaitedPosition;

    /** Statements on the link must give up at once on a lock, since the log waits for them. */
    PublishedTables(SourceSpec source, Captures<TableShape, PostgresCapture> captures, Link link) {
        this.source = source;
        this.captures = captures;
        this.link = link;
        renames = new Renames(source, captures, link);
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

    /** Whether the last look found a change that is to be made once the log has reached it. */
    boolean awaitsLog() {
        return awaitedPosition > 0;
    }

    /** Whether a look at this position would make such a change. */
    boolean hasChangeDueAt(long position) {
        return awaitsLog() && position >= awaitedPosition;
    }

    void cutAt(long position) {
        lastCutPosition = position;
    }

    void look(Orders orders) throws SQLException {
        CopySnapshot before = CopySnapshot.take(link);
        byOid = captures.look(renames.place(Shapes.selected(link, source), lastCutPosition), TableShape::oid, orders);
        byOid.values().forEach(capture -> capture.lookedAfter(before));
        awaitedPosition = LongStream.concat(
                        LongStream.of(renames.awaitedPosition()),
                        byOid.values().stream().mapToLong(PostgresCapture::awaitedPosition))
                .filter(position -> position > 0)
                .min()
                .orElse(0);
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
