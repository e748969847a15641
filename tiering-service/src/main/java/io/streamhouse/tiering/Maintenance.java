package io.streamhouse.tiering;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.lake.Compaction;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Retention;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One table's compactions, cold snapshots, expiry and orphan removal. Used only in the turns of the table's owner. */
final class Maintenance {
    private static final int MAX_OPEN_COMPACTIONS = 3;
    private static final long MAX_BACKOFF_MILLIS = 60_000;

    /** An expiry is a commit of its own, so it waits until it has several snapshots to drop. */
    private static final int EXPIRY_BATCH = 16;

    private static final long MIN_EXPIRY_INTERVAL_MILLIS = 100;
    private static final long MAX_EXPIRY_INTERVAL_MILLIS = 60_000;

    private final Agenda agenda;
    private final TieringSettings settings;
    private final Reports reports;
    private final BooleanSupplier awaited;
    private final List<CompactionRun> runs = new ArrayList<>();
    private final Pace coldPace = new Pace();
    private final Backoff backoff = new Backoff(MAX_BACKOFF_MILLIS);
    private final Burst burst = new Burst();
    private boolean worthPlanning;
    private int snapshotsSinceExpiry;
    private long changedAt;
    private long expiryDue = Chore.NEVER;
    private long orphansDue = Chore.NEVER;

    Maintenance(Agenda agenda, TieringSettings settings, Reports reports, BooleanSupplier awaited) {
        this.agenda = agenda;
        this.settings = settings;
        this.reports = reports;
        this.awaited = awaited;
    }

    /** The table has been opened, or has a new snapshot. */
    void changed() {
        changedAt = agenda.now();
        worthPlanning = true;
        expiryDue = Math.min(expiryDue, ++snapshotsSinceExpiry >= EXPIRY_BATCH ? changedAt : nextExpiry());
        orphansDue = Math.min(orphansDue, changedAt + settings.orphanInterval().toMillis());
    }

    void largeCommitEnded() {
        burst.largeCommitEnded(agenda.now());
    }

    /** When {@link #work} next has something to do. */
    long due(Assignment assignment, LakeState state) {
        if (hasEnded()) {
            return Long.MIN_VALUE;
        }
        long due = Math.min(expiryDue, orphansDue);
        if (runs.isEmpty()) {
            due = Math.min(due, coldDue(assignment, state));
        }
        if (worthPlanning && runs.size() < MAX_OPEN_COMPACTIONS) {
            due = Math.min(due, burst.overAt());
        }
        return Math.max(due, backoff.notBefore());
    }

    boolean hasEnded() {
        return runs.stream().anyMatch(CompactionRun::done);
    }

    boolean hasRuns() {
        return !runs.isEmpty();
    }

    /** Gives up every open compaction. */
    void cancel() {
        runs.forEach(CompactionRun::cancel);
        closeCancelled();
    }

    void closeCancelled() {
        for (CompactionRun run : List.copyOf(runs)) {
            if (run.done() && run.cancelled()) {
                runs.remove(run);
                run.compaction().close();
            }
        }
    }

    /** Does what is due. An exception leaves the table's handle in doubt, but puts off only maintenance for long. */
    void work(LakeTable table, Assignment assignment) {
        long start = agenda.now();
        try {
            commitEnded(table, assignment);
            if (start >= backoff.notBefore()) {
                plan(table, assignment);
                tidy(table);
            }
        } catch (RuntimeException e) {
            backoff.failed(agenda.now(), agenda.now() - start);
            throw e;
        }
    }

    private void commitEnded(LakeTable table, Assignment assignment) {
        for (CompactionRun run : List.copyOf(runs)) {
            if (!run.done() || run.cancelled()) {
                continue;
            }
            runs.remove(run);
            worthPlanning = true;
            try (Compaction compaction = run.compaction()) {
                Throwable failure = run.failure();
                if (failure != null) {
                    backoff.failed(agenda.now(), agenda.now() - run.plannedAt());
                    reports.failure(assignment.item(), failure);
                    continue;
                }
                reports.add(compaction.commit());
            }
            backoff.succeeded();
            changed();
            reports.changed(table.state());
            if (run.cold()) {
                coldPace.advanced(agenda.now(), agenda.now() - run.plannedAt());
            }
        }
    }

    private void plan(LakeTable table, Assignment assignment) {
        boolean coldIsDue = coldDue(assignment, requireNonNull(table.state())) <= agenda.now();
        if (coldIsDue && runs.isEmpty()) {
            start(table.planCold(), true);
        } else if (agenda.now() < burst.overAt()) {
            return;
        } else if (worthPlanning && runs.size() < MAX_OPEN_COMPACTIONS) {
            // A cold compaction needs the table to itself, but small files must not pile up while it waits for long.
            boolean makeWay = coldIsDue && runs.stream().noneMatch(run -> run.lane() == Chore.Lane.LARGE_COMPACTIONS);
            if (!makeWay) {
                table.planCompaction().ifPresent(compaction -> start(compaction, false));
            }
        }
        worthPlanning = false;
    }

    private void start(Compaction compaction, boolean cold) {
        CompactionRun run = new CompactionRun(compaction, cold, agenda.now(), awaited);
        runs.add(run);
        agenda.add(run);
    }

    private long coldDue(Assignment assignment, LakeState state) {
        LakeSnapshot cold = state.cold();
        TableCut warm = state.warm().cut();
        if (cold == null || cold.cut().generation() != warm.generation()) {
            return Long.MIN_VALUE;
        }
        if (cold.cut().offset() == warm.offset() && cold.cut().revision() == warm.revision()) {
            return Chore.NEVER;
        }
        TieringWork.Item item = assignment.item();
        if (item.flushTo() == Tier.COLD && assignment.isAheadOf(cold)) {
            return Long.MIN_VALUE;
        }
        // The snapshot that becomes the cold one may itself be as old as the warm SLA allows.
        return coldPace.due(
                assignment.seenAt(),
                item.coldLagMillis(),
                item.slas().cold(),
                item.slas().warm().toMillis());
    }

    private void tidy(LakeTable table) {
        long now = agenda.now();
        if (now >= expiryDue) {
            // Renews the pins.
            reports.report(requireNonNull(table.state()));
            Instant replacedAfter = Instant.now().minus(settings.snapshotGrace());
            reports.add(table.expire(new Retention(reports.pinned(), replacedAfter, settings.maxSnapshots())));
            snapshotsSinceExpiry = 0;
            LakeState state = requireNonNull(table.state());
            boolean pinsOld = reports.pinned().stream()
                    .anyMatch(id -> id != state.warm().id()
                            && (state.cold() == null || id != state.cold().id()));
            boolean inGrace = now <= changedAt + settings.snapshotGrace().toMillis() + MIN_EXPIRY_INTERVAL_MILLIS;
            expiryDue = pinsOld || inGrace ? nextExpiry() : Chore.NEVER;
        }
        if (now >= orphansDue) {
            reports.add(table.removeOrphans());
            orphansDue = Chore.NEVER;
        }
    }

    private long nextExpiry() {
        long interval =
                Math.min(MAX_EXPIRY_INTERVAL_MILLIS, settings.snapshotGrace().toMillis() / 2);
        return agenda.now() + Math.max(MIN_EXPIRY_INTERVAL_MILLIS, interval);
    }
}
