package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.postgres.log.LogStream;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The writer's loop: applies the log's transactions, and decides when to make a cut and when to look at the catalog. */
final class LogFollower {
    /** Commits that come within this of the last cut share the next one. */
    private static final long QUIET_CUT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** While a backlog drains, a cut is made this often. */
    private static final long BUSY_CUT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** With very many tables, routine looks are spaced so that they take one part in this of the time. */
    private static final int TIME_PER_LOOK = 20;

    private final String handle;
    private final LogStream log;
    private final CutWriter cuts;
    private final Captures captures;
    private final Markers markers;
    private final Publication publication;
    private final Map<Long, Message.Relation> relations = new HashMap<>();
    private Message.@Nullable Begin transaction;
    private Stamp stamp = new Stamp(0, 0);
    private long synced;
    private boolean uncut;
    private boolean lookDue;
    private long cutNanos = System.nanoTime();
    private long nextLookNanos = cutNanos + LOOK_NANOS;

    LogFollower(
            String handle, LogStream log, CutWriter cuts, Captures captures, Markers markers, Publication publication) {
        this.handle = handle;
        this.log = log;
        this.cuts = cuts;
        this.captures = captures;
        this.markers = markers;
        this.publication = publication;
    }

    /** Ends only by throwing. */
    void run() throws SQLException, InterruptedException {
        while (true) {
            boolean canCut = uncut && !cuts.inTransaction();
            Message message = log.poll(canCut ? cutNanos + QUIET_CUT_NANOS - System.nanoTime() : CHECK_NANOS);
            if (message != null) {
                handle(message);
            } else if (canCut) {
                cut();
            } else {
                markers.check();
            }
        }
    }

    private void handle(Message message) throws SQLException {
        if (message instanceof Message.Change change) {
            route(change.oid(), relations.get(change.oid()), change);
        } else if (message instanceof Message.Begin begin) {
            transaction = begin;
            // One past the commit record's start lies after the previous cut's position, and not after this one's.
            stamp = cuts.begin(begin.commitPosition() + 1, begin.commitMicros());
        } else if (message instanceof Message.Commit commit) {
            cuts.reach(commit.endPosition());
            uncut = true;
            if (System.nanoTime() - cutNanos > BUSY_CUT_NANOS) {
                cut();
            }
        } else if (message instanceof Message.Relation relation) {
            // It may follow DDL that changed rows unseen and left the columns as they were.
            relations.put(relation.oid(), relation);
            lookDue = true;
        } else if (message instanceof Message.Truncate truncate) {
            truncate.oids().forEach(oid -> route(oid, null, truncate));
        } else if (message instanceof Message.Marker marker
                && marker.prefix().equals(handle)
                && Markers.sync(marker) > synced) {
            synced = Markers.sync(marker);
            lookDue = true;
        } else if (message instanceof Message.Reached reached
                && !cuts.inTransaction()
                && reached.position() > cuts.position()) {
            // The server may be shutting down and waiting for this, so the cut must not need anything of it.
            if (!lookDue && captures.all().stream().noneMatch(Capture::needsLook)) {
                cuts.reach(reached.position());
                publish();
            }
        }
    }

    private void route(long oid, Message.@Nullable Relation relation, Message change) {
        Capture capture = captures.withOid(oid);
        if (capture != null) {
            capture.accept(requireNonNull(transaction), relation, change, stamp);
        }
    }

    private void cut() throws SQLException {
        markers.check();
        for (Capture capture : captures.all()) {
            lookDue |= capture.collectCopy() || capture.needsLook();
        }
        if (lookDue || System.nanoTime() - nextLookNanos > 0) {
            look();
        }
        captures.all().forEach(capture -> capture.catchUp(cuts.position()));
        publish();
    }

    private void publish() throws SQLException {
        for (Map<Long, String> diverged = cuts.flush(); !diverged.isEmpty(); diverged = cuts.flush()) {
            for (Capture capture : captures.all()) {
                Optional.ofNullable(diverged.get(capture.id())).ifPresent(capture::invalidate);
            }
            look();
        }
        cuts.publish(synced);
        log.confirm(cuts.position());
        uncut = false;
        cutNanos = System.nanoTime();
    }

    private void look() throws SQLException {
        long began = System.nanoTime();
        if (!publication.intact()) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "The publication " + handle + " has been dropped or altered",
                    "Streamhouse creates it anew and copies every table again.");
        }
        captures.look(markers.orders());
        long ended = System.nanoTime();
        nextLookNanos =
                ended + Math.min(Math.max(LOOK_NANOS, (ended - began) * TIME_PER_LOOK), LOOK_NANOS * TIME_PER_LOOK / 4);
        lookDue = false;
    }
}
