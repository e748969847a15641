package io.streamhouse.tiering;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands chores to threads: each when it is due, the nearest deadline first, and none to two threads at once. */
final class Agenda {
    /** Planning looks at every chore, so with many of them the writers keep to one plan for a while. */
    private static final int CHORES_PER_MILLISECOND = 10;

    private final long origin = System.nanoTime();
    private final int writers;
    private final Map<Chore.Lane, Budget> budgets = new EnumMap<>(Chore.Lane.class);
    private final Set<Chore> waiting = new LinkedHashSet<>();
    private Plan writersPlan = new Plan(List.of(), Chore.NEVER, Long.MIN_VALUE);
    private int heavyRunning;
    private boolean closed;

    private record Turn(Chore chore, boolean heavy, boolean early, long start) {}

    private record Candidate(Chore chore, Chore.Slot slot) {}

    /** @param due the chores that may start, the nearest deadline first */
    private record Plan(List<Candidate> due, long nextDue, long goodUntil) {}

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
            Turn turn = lane == Chore.Lane.WRITERS && now < writersPlan.goodUntil ? next(writersPlan, now) : null;
            if (turn != null) {
                return turn;
            }
            Plan plan = plan(lane, now);
            writersPlan = lane == Chore.Lane.WRITERS ? plan : writersPlan;
            turn = next(plan, now);
            if (turn != null) {
                return turn;
            }
            try {
                wait(plan.nextDue == Chore.NEVER ? 0 : plan.nextDue - now);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return null;
            }
        }
        return null;
    }

    private @Nullable Turn next(Plan plan, long now) {
        for (Iterator<Candidate> due = plan.due.iterator(); due.hasNext(); ) {
            Candidate candidate = due.next();
            boolean heavy = candidate.slot.heavy();
            if (!heavy || heavyRunning < writers - 1) {
                due.remove();
                waiting.remove(candidate.chore);
                heavyRunning += heavy ? 1 : 0;
                return new Turn(candidate.chore, heavy, candidate.slot.due() > now, now);
            }
        }
        return null;
    }

    private Plan plan(Chore.Lane lane, long now) {
        Budget budget = budgets.get(lane);
        List<Candidate> ready = new ArrayList<>();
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
            } else {
                ready.add(candidate);
            }
        }
        ready.sort(Comparator.comparingLong(candidate -> candidate.slot.deadline()));
        return new Plan(ready, nextDue, now + waiting.size() / CHORES_PER_MILLISECOND);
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
