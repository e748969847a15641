package io.streamhouse.tiering;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.RowChange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one writer of one lake table. Each of its turns, on whichever writer thread, does what is due for the table. */
final class TableOwner implements Chore {
    private static final Logger LOG = LoggerFactory.getLogger(TableOwner.class);
    private static final long MAX_BACKOFF_MILLIS = 10_000;

    /** A commit of more changelog records than this, or of a table whose commits have taken longer, is heavy. */
    private static final long HEAVY_RECORDS = 100_000;

    private static final long HEAVY_MILLIS = 1_000;

    /** What all owners work with. */
    record Context(
            TieringCatalog catalog, HotStore hot, Lake lake, Path scratch, TieringSettings settings, Agenda agenda) {
        TableRows rows() {
            return new TableRows(lake, hot, scratch, settings.collapseMemoryBytes());
        }
    }

    private final Context context;
    private final Agenda agenda;
    private final Reports reports;
    private final Maintenance maintenance;
    private final Pace pace = new Pace();
    private final Backoff backoff = new Backoff(MAX_BACKOFF_MILLIS);
    private volatile Assignment assignment;
    private volatile boolean released;
    private volatile boolean over;
    private @Nullable LakeTable table;
    private volatile @Nullable LakeState state;
    private volatile long caughtUpAt;
    private long lastTurnAt;

    TableOwner(Context context, Assignment assignment) {
        this.context = context;
        this.agenda = context.agenda();
        this.assignment = assignment;
        this.reports = new Reports(context.catalog(), assignment.item().lake().id());
        this.maintenance = new Maintenance(
                agenda,
                context.settings(),
                reports,
                () -> this.assignment.item().flushTo() == Tier.COLD);
        this.lastTurnAt = assignment.seenAt();
        this.caughtUpAt = assignment.seenAt();
    }

    void assign(Assignment latest) {
        if (!latest.isAheadOf(warm())) {
            caughtUpAt = latest.seenAt();
        }
        assignment = latest;
    }

    /** Tells the owner to give up the table, which it has done once {@link #over} holds. */
    void release() {
        released = true;
    }

    boolean released() {
        return released;
    }

    boolean over() {
        return over;
    }

    @Override
    public Lane lane() {
        return Lane.WRITERS;
    }

    @Override
    public Slot slot() {
        if (released) {
            boolean ready = table != null || !maintenance.hasRuns() || maintenance.hasEnded();
            return Slot.at(ready ? Long.MIN_VALUE : NEVER, Long.MIN_VALUE, false);
        }
        Assignment latest = assignment;
        if (table == null) {
            return new Slot(backoff.notBefore(), backoff.notBefore(), lastTurnAt, 0, backoff.failing(), false);
        }
        long commitDue = commitDue(latest, false);
        long restDue = Math.min(reports.costsDue(), state == null ? NEVER : maintenance.due(latest, state));
        TieringWork.Item item = latest.item();
        // Among urgent tables, the one that has waited longest goes first.
        long deadline = isUrgent(latest) || commitDue == NEVER
                ? lastTurnAt + (item.flushTo() == null ? item.slas().warm().toMillis() : 0)
                : pace.deadline(latest.seenAt(), lagMillis(latest), item.slas().warm());
        return new Slot(
                Math.min(commitDue, restDue),
                Math.min(commitDue(latest, true), restDue),
                deadline,
                commitDue == NEVER ? 0 : Math.min(pace.recentMillis(), HEAVY_MILLIS),
                isHeavy(latest),
                false);
    }

    @Override
    public boolean run(boolean early) {
        long start = agenda.now();
        Assignment latest = assignment;
        try {
            maintenance.closeCancelled();
            if (released) {
                closeTable();
                reports.sendCosts(start);
                over = !maintenance.hasRuns();
            } else if (table == null) {
                open(latest);
            } else {
                turn(table, latest, early);
            }
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            closeTable();
            if (!released) {
                backoff.failed(agenda.now(), agenda.now() - start);
                reports.failure(latest.item(), e);
            }
        }
        lastTurnAt = agenda.now();
        return over;
    }

    /** Also for the service to call, once all its threads have ended. */
    void closeTable() {
        LakeTable open = table;
        table = null;
        try (open) {
            maintenance.cancel();
        } catch (RuntimeException e) {
            LOG.warn("Could not close the lake table of {}", assignment.item().name(), e);
        }
    }

    /** A turn of its own, since only then is it known whether the next is heavy. */
    private void open(Assignment latest) {
        table = context.lake().open(latest.item().lake());
        state = table.state();
        if (state != null) {
            maintenance.changed();
            if (latest.isAheadOf(state.warm())) {
                // A report clears the table's failure, which must show until a commit succeeds.
                reports.changed(state);
            } else {
                reports.report(state);
                backoff.succeeded();
            }
        }
    }

    private void turn(LakeTable open, Assignment latest, boolean early) {
        if (commitDue(latest, early) <= agenda.now()) {
            commit(open, latest);
        }
        if (state != null) {
            maintenance.work(open, latest);
            state = open.state();
        }
        open.takeSideCosts().forEach(reports::add);
        if (latest.item().flushTo() != null || reports.costsDue() <= agenda.now()) {
            reports.sendCosts(agenda.now());
        }
    }

    private void commit(LakeTable open, Assignment latest) {
        long start = agenda.now();
        TieringWork.Item item = latest.item();
        LakeSnapshot warm = warm();
        boolean replaces = latest.isNewGenerationFor(warm);
        if (replaces || !requireNonNull(warm).schema().equals(item.generation().schema())) {
            maintenance.cancel();
        }
        boolean large = !replaces && item.cut().offset() - latest.offsetAfter(warm) > HEAVY_RECORDS;
        MaintenanceCost cost = item.history() == null
                ? commitRows(open, latest)
                : Supersession.commit(context, open, item, () -> checkWanted(item));
        caughtUpAt = latest.seenAt();
        state = open.state();
        reports.add(new MaintenanceCost(
                cost.task(),
                cost.runs(),
                cost.bytesWritten(),
                cost.filesWritten(),
                cost.filesRemoved(),
                agenda.now() - start));
        maintenance.changed();
        if (large) {
            maintenance.largeCommitEnded();
        }
        reports.changed(state);
        // A first copy says nothing about how long the commits after it take.
        pace.advanced(latest.seenAt(), replaces ? 0 : agenda.now() - start);
        backoff.succeeded();
    }

    private MaintenanceCost commitRows(LakeTable open, Assignment latest) {
        TieringWork.Item item = latest.item();
        LakeSnapshot warm = warm();
        ReadPlan origin = item.origin();
        if (warm == null && origin != null) {
            try (Stream<RowChange> rows = context.rows().of(origin, () -> checkWanted(item))) {
                return open.commit(null, item.cut(), item.generation().schema(), rows.iterator());
            }
        }
        try (Collapse changes = Collapse.read(
                context.hot().table(item.generation()),
                latest.offsetAfter(warm),
                item.point(),
                context.scratch(),
                context.settings().collapseMemoryBytes(),
                () -> checkWanted(item))) {
            return open.commit(
                    warm == null ? null : warm.cut(),
                    item.cut(),
                    item.generation().schema(),
                    changes);
        }
    }

    /** The catalog does not know since when a volume of history has been behind, only that it is no longer than its lag. */
    private long lagMillis(Assignment latest) {
        long told = latest.item().warmLagMillis();
        return latest.item().history() == null ? told : Math.min(told, latest.seenAt() - caughtUpAt);
    }

    private void checkWanted(TieringWork.Item item) {
        if (released) {
            throw new CancellationException(item.name() + " is no longer being tiered");
        }
    }

    private long commitDue(Assignment latest, boolean early) {
        if (!latest.isAheadOf(warm())) {
            return NEVER;
        }
        TieringWork.Item item = latest.item();
        if (isUrgent(latest) || backoff.failing()) {
            return Long.MIN_VALUE;
        }
        // The cold tier is made from the warm one, so the tighter of the two SLAs sets the pace.
        Duration sla = Collections.min(List.of(item.slas().warm(), item.slas().cold()));
        return early
                ? pace.earliest(latest.seenAt(), lagMillis(latest), sla)
                : pace.due(latest.seenAt(), lagMillis(latest), sla, 0);
    }

    private boolean isUrgent(Assignment latest) {
        Tier flushTo = latest.item().flushTo();
        return flushTo == Tier.WARM
                || flushTo == Tier.COLD
                || (latest.item().history() == null && latest.isNewGenerationFor(warm()));
    }

    /** History counts as heavy, so that a writer is always free for the warm tier. */
    private boolean isHeavy(Assignment latest) {
        return latest.isAheadOf(warm())
                && (latest.item().history() != null
                        || latest.item().cut().offset() - latest.offsetAfter(warm()) > HEAVY_RECORDS
                        || pace.recentMillis() > HEAVY_MILLIS
                        || backoff.failing());
    }

    private @Nullable LakeSnapshot warm() {
        LakeState known = state;
        return known == null ? null : known.warm();
    }
}
