package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.capture.Captures;
import io.streamhouse.connectors.cdc.capture.Copies;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.Pulse;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.postgres.log.LogStream;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One life of a Postgres source's writer: fence, undo, then resume. A failure ends it, and the next one starts afresh. */
final class PostgresIngest implements Connector.Ingest {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Egress egress;
    private final IngestCatalog catalog;
    private final HotStore hot;
    private final long sourceId;
    private final Path scratch;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile boolean cancelled;

    PostgresIngest(IngestCatalog catalog, HotStore hot, long sourceId, Path scratch, Egress egress) {
        this.egress = egress;
        this.catalog = catalog;
        this.hot = hot;
        this.sourceId = sourceId;
        this.scratch = scratch;
    }

    @Override
    public void run() throws InterruptedException {
        Assignment assignment = catalog.acquire(sourceId);
        IngestContext context = new IngestContext(catalog, hot, assignment.writer(), assignment.source(), scratch);
        PostgresUrl url;
        try {
            url = PostgresUrl.parse(assignment.source().url(), egress.of(assignment.source()));
        } catch (StreamhouseException e) {
            throw reported(context, e);
        }
        try {
            run(context, url, assignment);
        } catch (SQLException e) {
            throw reported(context, PostgresErrors.explain(url, e));
        } catch (RuntimeException e) {
            throw reported(context, e);
        }
    }

    private void run(IngestContext context, PostgresUrl url, Assignment assignment)
            throws SQLException, InterruptedException {
        String handle = context.source().handle();
        CutWriter cuts = new CutWriter(
                hot, context.writer().epoch(), assignment.cut(), step -> catalog.publish(context.writer(), step));
        try (Link link = open(url, PATIENCE);
                Copies copies = new Copies();
                Captures<TableShape, PostgresCapture> captures =
                        new Captures<>(context, name -> new PostgresCapture(context, cuts, copies, name, url, link))) {
            SourceChecks.requireUsable(link, url, Checklist.strict());
            link.execute("SET lock_timeout = '100ms'");
            Slot slot = new Slot(link, handle);
            PublishedTables tables = new PublishedTables(context.source(), captures, link);
            slot.takeOver();
            boolean anyLive = !assignment.cut().tables().isEmpty();
            boolean continuous = tables.publication().intact()
                    && slot.reachesBackTo(assignment.cut().position());
            boolean intact = continuous
                    || (!anyLive
                            && tables.publication().intact()
                            && slot.confirmedPosition().isPresent());
            captures.restore(assignment.tables(), continuous);
            // Tables leave the cut before a new slot exists, so that no crash in between can hide the gap.
            tables.look(Orders.NONE);
            if (!intact) {
                createSlot(context, url);
            }
            cuts.reach(
                    continuous
                            ? assignment.cut().position()
                            : slot.confirmedPosition().orElseThrow());
            try (LogStream log = LogStream.open(url, handle, cuts.position());
                    Markers markers = new Markers(url, handle);
                    Pulse pulse = Pulse.start(context, () -> copies.progress(captures.notices()), markers)) {
                copies.start(pulse::beat);
                new WalFollower(handle, log, cuts, tables, pulse).run();
            }
        }
    }

    private void createSlot(IngestContext context, PostgresUrl url) throws SQLException {
        catalog.reportProgress(
                context.writer(),
                new Progress(
                        Map.of(),
                        List.of(
                                "The replication slot is being created, which waits for every transaction that is writing in the source to end.")));
        try (Link link = open(url, Duration.ZERO)) {
            Slot slot = new Slot(link, context.source().handle());
            Publication publication = new Publication(link, context.source().handle());
            slot.drop();
            publication.drop();
            SourceChecks.requireRoom(link, url, Checklist.strict());
            // The log cannot be decoded at any point where the publication did not exist yet.
            publication.create();
            slot.create();
        }
    }

    private Link open(PostgresUrl url, Duration patience) throws SQLException {
        Link link = Link.open(url, patience);
        links.add(link);
        if (cancelled) {
            link.abort();
        }
        return link;
    }

    private RuntimeException reported(IngestContext context, RuntimeException failure) {
        if (!cancelled) {
            context.report(failure);
        }
        return failure;
    }

    @Override
    public void cancel() {
        cancelled = true;
        links.forEach(Link::cancel);
    }
}
