package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.tiering.LakePointers;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.lake.Faults;
import io.streamhouse.storage.lake.MemoryPointers;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A catalog in memory that a test fills with work and then waits on. */
final class MemoryCatalog implements TieringCatalog {
    private static final long GIVE_UP_MILLIS = 60_000;

    private final LakePointers pointers;
    private final Map<Long, TieringWork.Item> items = new TreeMap<>();
    private final Map<Long, LakeTarget> retired = new TreeMap<>();
    private final Map<Long, List<LakeState>> reports = new HashMap<>();
    private final Map<Long, String> failures = new HashMap<>();
    private final Map<Long, List<Long>> pins = new HashMap<>();
    private final Map<MaintenanceCost.Task, MaintenanceCost> costs = new EnumMap<>(MaintenanceCost.Task.class);
    private final Set<Long> lostLogs = new HashSet<>();
    private long urgency;
    private long polls;
    private boolean paused;
    private boolean down;
    private int refusals;

    MemoryCatalog(Faults faults) {
        this.pointers = new MemoryPointers(faults);
    }

    synchronized void publish(TieringWork.Item item) {
        items.put(item.lake().id(), item);
        hurry();
    }

    synchronized void retire(LakeTarget target) {
        items.remove(target.id());
        retired.put(target.id(), target);
        hurry();
    }

    synchronized void setPaused(boolean value) {
        paused = value;
        hurry();
    }

    synchronized void setDown(boolean value) {
        down = value;
        hurry();
    }

    synchronized void pin(long lakeId, Long... snapshots) {
        pins.put(lakeId, List.of(snapshots));
    }

    /** Of those reported, the one with the newest snapshot. */
    synchronized LakeState state(long lakeId) {
        return reports(lakeId).stream()
                .reduce((old, next) -> next.warm().id() >= old.warm().id() ? next : old)
                .orElse(null);
    }

    synchronized List<LakeState> reports(long lakeId) {
        return List.copyOf(reports.getOrDefault(lakeId, List.of()));
    }

    synchronized String failure(long lakeId) {
        return failures.get(lakeId);
    }

    synchronized MaintenanceCost cost(MaintenanceCost.Task task) {
        return costs.getOrDefault(task, new MaintenanceCost(task, 0, 0, 0, 0, 0));
    }

    synchronized boolean isLogLost(long generationId) {
        return lostLogs.contains(generationId);
    }

    synchronized boolean isPurged(long lakeId) {
        return !retired.containsKey(lakeId);
    }

    synchronized int refusals() {
        return refusals;
    }

    /** The condition is checked after every call of the service's, and now and then. */
    synchronized void await(String condition, BooleanSupplier holds) {
        long giveUpAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(GIVE_UP_MILLIS);
        while (!holds.getAsBoolean()) {
            assertThat(System.nanoTime() < giveUpAt)
                    .as("waiting until %s; failures: %s", condition, failures)
                    .isTrue();
            pause(50);
        }
    }

    /** Waits until the service has taken in the work as it stands, several times over. */
    synchronized void awaitRounds() {
        for (int round = 0; round < 4; round++) {
            long before = polls;
            hurry();
            await("the service asks for work", () -> polls > before);
        }
    }

    @Override
    public synchronized TieringWork awaitWork(long knownUrgency, long waitMillis) {
        long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMillis);
        while (urgency == knownUrgency && System.nanoTime() < until) {
            pause(1 + TimeUnit.NANOSECONDS.toMillis(Math.max(0, until - System.nanoTime())));
        }
        enter();
        polls++;
        return new TieringWork(
                urgency, paused ? List.of() : List.copyOf(items.values()), List.copyOf(retired.values()));
    }

    @Override
    public synchronized List<Long> reportLake(long lakeId, LakeState state) {
        enter();
        reports.computeIfAbsent(lakeId, id -> new ArrayList<>()).add(state);
        failures.remove(lakeId);
        return pins.getOrDefault(lakeId, List.of());
    }

    @Override
    public synchronized void reportFailure(long lakeId, String error) {
        enter();
        failures.put(lakeId, error);
    }

    @Override
    public synchronized void reportLogLost(long lakeId, LakeState state, long generationId) {
        enter();
        lostLogs.add(generationId);
    }

    @Override
    public synchronized void reportCost(long lakeId, MaintenanceCost cost) {
        enter();
        costs.merge(cost.task(), cost, MaintenanceCost::plus);
    }

    @Override
    public synchronized void reportPurged(long lakeId) {
        enter();
        retired.remove(lakeId);
    }

    @Override
    public String pointer(long lakeId) {
        return pointers.pointer(lakeId);
    }

    @Override
    public boolean swapPointer(long lakeId, String expected, String next) {
        return pointers.swapPointer(lakeId, expected, next);
    }

    private void enter() {
        notifyAll();
        if (down) {
            refusals++;
            throw new IllegalStateException("the catalog is down");
        }
    }

    private void hurry() {
        urgency++;
        notifyAll();
    }

    private void pause(long millis) {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
