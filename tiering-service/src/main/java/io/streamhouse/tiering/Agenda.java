package io.streamhouse.tiering;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands chores to threads: each when it is due, the nearest deadline first, and none to two threads at once. */
final class Agenda {
    private final long origin = System.nanoTime();
    private final int writers;
    private final Map<Chore.Lane, Budget> budgets = new EnumMap<>(Chore.Lane.class);
    private final Set<Chore> waiting = new LinkedHashSet<>();
    private int heavyRunning;
    private boolean closed;

    private record Turn(Chore chore, boolean heavy, boolean early, long start) {}

    private record Candidate(Chore chore, Chore.Slot slot) {}

    Agenda(TieringSettings settings) {
        this.writers = settings.writers();
        budgets.put(Chore.Lane.SMALL_COMPACTIONS, new Budget(settings.maintenanceShare()));
        budgets.put(Chore.Lane.LARGE_COMPACTIONS, new Budget(settings.maintenanceShare()));
    }

    /** Milliseconds on a steady clock. */
    long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - origin);
    }

    synchronized void add(Chore chore) {
        waiting.add(chore);
        notifyAll();
    }

    /** Says that some chore's slot may have changed. */
    synchronized void wake() {
        notifyAll();
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** Runs the lane's chores on this thread until the agenda is closed. */
    void serve(Chore.Lane lane) {
        for (Turn turn = take(lane); turn != null; turn = take(lane)) {
            finish(turn, turn.chore.run(turn.early));
        }
    }

    private synchronized @Nullable Turn take(Chore.Lane lane) {
        while (!closed) {
            long now = now();
            Budget budget = budgets.get(lane);
            Turn best = null;
            long bestDeadline = Chore.NEVER;
            long nextDue = Chore.NEVER;
            long latestStart = Chore.NEVER;
            for (Candidate candidate : lastDueFirst(lane)) {
                Chore.Slot slot = candidate.slot;
                long due = slot.due();
                if (due > now) {
                    // Chores that fall due together start one after the other, so that the last is still on time.
                    latestStart = Math.min(due, latestStart - slot.workMillis() / (writers - 1));
                    due = Math.max(slot.earliest(), latestStart);
                }
                if (budget != null && !slot.awaited()) {
                    due = Math.max(due, budget.notBefore());
                }
                if (due > now) {
                    nextDue = Math.min(nextDue, due);
                } else if ((!slot.heavy() || heavyRunning < writers - 1)
                        && (best == null || slot.deadline() < bestDeadline)) {
                    best = new Turn(candidate.chore, slot.heavy(), slot.due() > now, now);
                    bestDeadline = slot.deadline();
                }
            }
            if (best != null) {
                waiting.remove(best.chore);
                heavyRunning += best.heavy ? 1 : 0;
                return best;
            }
            try {
                wait(nextDue == Chore.NEVER ? 0 : nextDue - now);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return null;
            }
        }
        return null;
    }

    private List<Candidate> lastDueFirst(Chore.Lane lane) {
        return waiting.stream()
                .filter(chore -> chore.lane() == lane)
                .map(chore -> new Candidate(chore, chore.slot()))
                .filter(candidate -> candidate.slot.due() != Chore.NEVER)
                .sorted(Comparator.comparingLong((Candidate candidate) -> candidate.slot.due())
                        .reversed())
                .toList();
    }

    private synchronized void finish(Turn turn, boolean over) {
        heavyRunning -= turn.heavy ? 1 : 0;
        Budget budget = budgets.get(turn.chore.lane());
        if (budget != null) {
            budget.spend(turn.start, now());
        }
        if (!over) {
            waiting.add(turn.chore);
        }
        notifyAll();
    }
}
