package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.storage.cut.CutWriter;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The writer's loop: applies the log's transactions, and decides when to make a cut and when to look at the catalog. */
public abstract class LogFollower {
    /** Commits that come within this of the last cut share the next one. */
    private static final long QUIET_CUT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** While a backlog drains, a cut is made this often. */
    private static final long BUSY_CUT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** With very many tables, routine looks are spaced so that they take one part in this of the time. */
    private static final int TIME_PER_LOOK = 20;

    private final CutWriter cuts;
    private final Captures<?, ?> captures;
    private final Pulse pulse;
    private long synced;
    private long answered;
    private boolean uncut;
    private boolean lookDue;
    private long cutNanos = System.nanoTime();
    private long nextLookNanos = cutNanos + LOOK_NANOS;

    protected LogFollower(CutWriter cuts, Captures<?, ?> captures, Pulse pulse) {
        this.cuts = cuts;
        this.captures = captures;
        this.pulse = pulse;
    }

    /** Handles the log's next message. Returns false if none came in the time. */
    protected abstract boolean step(long nanos) throws SQLException, InterruptedException;

    /** Reads the source's catalog, and hands what it says to {@link Captures#look}. */
    protected abstract void lookAtSource(Orders orders) throws SQLException;

    /** A cut has been stored, so the log before the position is not needed again. */
    protected abstract void confirm(long position) throws SQLException;

    /** Whether the source's catalog has shown a change that the log has yet to reach. A SYNC waits for it. */
    protected boolean awaitsLog() {
        return false;
    }

    /** What the next writer needs, besides the position, to resume after the cut that is being made. */
    protected @Nullable String bookmark() {
        return null;
    }

    /** False while what has been applied may yet turn out to be wrong. */
    protected boolean mayCut() {
        return true;
    }

    /** Ends only by throwing. */
    public final void run() throws SQLException, InterruptedException {
        while (true) {
            boolean canCut = uncut && !cuts.inTransaction() && mayCut();
            if (!step(canCut ? cutNanos + QUIET_CUT_NANOS - System.nanoTime() : CHECK_NANOS)) {
                if (canCut) {
                    cut();
                } else {
                    pulse.check();
                }
            }
        }
    }

    /** Every transaction before the position has been applied, and none is open. */
    protected final void committed(long position) throws SQLException {
        cuts.reach(position);
        uncut = true;
        if (System.nanoTime() - cutNanos > BUSY_CUT_NANOS && mayCut()) {
            cut();
        }
    }

    /** The next cut has everything that was committed before this SYNC was asked for. */
    protected final void synced(long sync) {
        if (sync > synced) {
            synced = sync;
            lookDue = true;
        }
    }

    /** The source's catalog must be read before the next cut. */
    protected final void lookBeforeCut() {
        lookDue = true;
    }

    /** Makes a cut at the position, unless that would need anything of the source. */
    protected final void cutUnaided(long position) throws SQLException {
        if (!lookDue && captures.all().stream().noneMatch(Capture::needsLook)) {
            cuts.reach(position);
            publish();
        }
    }

    private void cut() throws SQLException {
        pulse.check();
        for (Capture<?, ?, ?> capture : captures.all()) {
            lookDue |= capture.collectCopy() || capture.needsLook();
        }
        if (lookDue || System.nanoTime() - nextLookNanos > 0) {
            look();
        }
        captures.all().forEach(capture -> capture.catchUp(cuts.position()));
        publish();
        if (answered < synced) {
            pulse.beat();
        }
    }

    private void publish() throws SQLException {
        for (Map<Long, String> diverged = cuts.flush(); !diverged.isEmpty(); diverged = cuts.flush()) {
            for (Capture<?, ?, ?> capture : captures.all()) {
                Optional.ofNullable(diverged.get(capture.id())).ifPresent(capture::invalidate);
            }
            look();
        }
        captures.all().forEach(capture -> capture.beforeCut(cuts.position()));
        answered = awaitsLog() ? answered : synced;
        cuts.publish(answered, bookmark());
        confirm(cuts.position());
        uncut = false;
        cutNanos = System.nanoTime();
    }

    private void look() throws SQLException {
        long began = System.nanoTime();
        lookAtSource(pulse.orders());
        long ended = System.nanoTime();
        nextLookNanos =
                ended + Math.min(Math.max(LOOK_NANOS, (ended - began) * TIME_PER_LOOK), LOOK_NANOS * TIME_PER_LOOK / 4);
        lookDue = false;
    }
}
