package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.capture.Captures;
import io.streamhouse.connectors.cdc.capture.Copies;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.Pulse;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.mysql.log.BinaryLog;
import io.streamhouse.connectors.cdc.mysql.log.LogPlace;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One life of a MySQL source's writer: fence, undo, then resume. A failure ends it, and the next one starts afresh. */
final class MySqlIngest implements Connector.Ingest {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlIngest.class);

    /** An open log, the place where it has begun, and whether it continues from the last cut. */
    private record Opened(BinaryLog log, LogPlace place, Bookmark start, boolean intact) implements AutoCloseable {
        @Override
        public void close() {
            log.close();
        }
    }

    private final Egress egress;
    private final IngestCatalog catalog;
    private final HotStore hot;
    private final long sourceId;
    private final Path scratch;
    private volatile @Nullable MySqlLink openLink;
    private volatile boolean cancelled;

    MySqlIngest(IngestCatalog catalog, HotStore hot, long sourceId, Path scratch, Egress egress) {
        this.egress = egress;
        this.catalog = catalog;
        this.hot = hot;
        this.sourceId = sourceId;
        this.scratch = scratch;
    }

    @Override
    public void run() throws InterruptedException {
        run(true);
        run(false);
    }

    /** Returns only if it was to resume and the log turned out to be unreadable further on. */
    private void run(boolean resume) throws InterruptedException {
        Assignment assignment = catalog.acquire(sourceId);
        IngestContext context = new IngestContext(catalog, hot, assignment.writer(), assignment.source(), scratch);
        MySqlUrl url;
        try {
            url = MySqlUrl.parse(assignment.source().url(), egress.of(assignment.source()));
        } catch (StreamhouseException e) {
            context.report(e);
            throw e;
        }
        try (MySqlLink link = MySqlLink.open(url, MySqlServer.PATIENCE)) {
            openLink = link;
            MySqlChecks.requireUsable(link, url, Checklist.strict());
            link.execute("SET lock_wait_timeout = 1");
            try (Opened opened = open(assignment, url, link, resume)) {
                follow(context, assignment, url, link, opened);
            }
        } catch (SQLException | RuntimeException e) {
            if (resume && !cancelled && e instanceof SQLException source && MySqlErrors.isLogUnreadable(source)) {
                LOG.warn(
                        "The binary log of {} cannot be read on: {}", assignment.source(), MySqlErrors.message(source));
                return;
            }
            RuntimeException failure =
                    e instanceof SQLException source ? MySqlErrors.explain(url, source) : (RuntimeException) e;
            if (!cancelled) {
                context.report(failure);
            }
            throw failure;
        }
    }

    private static Opened open(Assignment assignment, MySqlUrl url, MySqlLink link, boolean resume)
            throws SQLException, InterruptedException {
        String server = MySqlServer.identity(link);
        Bookmark last = assignment.bookmark() == null ? null : Bookmark.parse(assignment.bookmark());
        if (resume && last != null && last.server().equals(server) && isKept(link, last)) {
            Opened opened = open(assignment, url, last, true);
            // After RESET BINARY LOGS there may be another file of the same name.
            if (opened.place().created() == last.from().created()) {
                return opened;
            }
            opened.close();
        }
        return open(
                assignment,
                url,
                Bookmark.fresh(
                        server, MySqlServer.endOfLog(link), assignment.cut().position()),
                false);
    }

    private static Opened open(Assignment assignment, MySqlUrl url, Bookmark start, boolean intact)
            throws SQLException, InterruptedException {
        BinaryLog log = BinaryLog.open(url, MySqlSource.replicaId(assignment.source()), start.from());
        try {
            return new Opened(log, log.awaitStart(), start, intact);
        } catch (SQLException | InterruptedException | RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /** A file may have been purged, or have lost its end in a crash of the machine. */
    private static boolean isKept(MySqlLink link, Bookmark bookmark) throws SQLException {
        List<LogPlace> ends = link.query("SHOW BINARY LOGS", row -> new LogPlace(row.getString(1), row.getLong(2), 0));
        return Stream.of(bookmark.from(), bookmark.at())
                .allMatch(place -> ends.stream()
                        .anyMatch(end -> end.file().equals(place.file()) && end.offset() >= place.offset()));
    }

    private void follow(IngestContext context, Assignment assignment, MySqlUrl url, MySqlLink link, Opened opened)
            throws SQLException, InterruptedException {
        MySqlServer server = new MySqlServer(url, opened.start());
        CutWriter cuts = new CutWriter(
                hot, context.writer().epoch(), assignment.cut(), step -> catalog.publish(context.writer(), step));
        long position = opened.start().position();
        try (Copies copies = new Copies();
                Captures<MySqlShape, MySqlCapture> captures =
                        new Captures<>(context, name -> new MySqlCapture(context, cuts, copies, name, server, link));
                PreparedTransactions prepared = new PreparedTransactions(scratch);
                LogEnds ends = new LogEnds(server, position, opened.log()::wake)) {
            FollowedTables tables = new FollowedTables(context.source(), url, server, link, captures);
            captures.restore(assignment.tables(), opened.intact());
            cuts.reach(position);
            tables.look(Orders.NONE, position);

            try (Pulse pulse = Pulse.start(context, () -> copies.progress(tables.notices()), ends)) {
                copies.start(pulse::beat);
                new BinlogFollower(
                                new BinlogFollower.Parts(server, opened.log(), ends, tables, prepared),
                                cuts,
                                pulse,
                                url.database(),
                                opened.start(),
                                opened.place())
                        .run();
            }
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
        Optional.ofNullable(openLink).ifPresent(MySqlLink::close);
    }
}
