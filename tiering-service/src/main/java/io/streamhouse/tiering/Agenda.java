package io.streamhouse.tiering;

import java.util.EnumMap;
import java.util.LinkedHashSet;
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

    private record Turn(Chore chore, boolean heavy, long queueMillis, long start) {}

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
            finish(turn, turn.chore.run(turn.queueMillis));
        }
    }

    private synchronized @Nullable Turn take(Chore.Lane lane) {
        while (!closed) {
            long now = now();
            long queueMillis = waiting.stream().mapToLong(Chore::pendingMillis).sum() / (writers - 1);
            Budget budget = budgets.get(lane);
            Turn best = null;
            long bestDeadline = Chore.NEVER;
            long nextDue = Chore.NEVER;
            for (Chore chore : waiting) {
                if (chore.lane() != lane) {
                    continue;
                }
                Chore.Slot slot = chore.slot(queueMillis);
                long due = budget == null || slot.awaited() ? slot.due() : Math.max(slot.due(), budget.notBefore());
                if (due > now) {
                    nextDue = Math.min(nextDue, due);
                } else if ((!slot.heavy() || heavyRunning < writers - 1)
                        && (best == null || slot.deadline() < bestDeadline)) {
                    best = new Turn(chore, slot.heavy(), queueMillis, now);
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
