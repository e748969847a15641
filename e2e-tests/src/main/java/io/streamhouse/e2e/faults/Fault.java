package io.streamhouse.e2e.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** What can happen to the cluster. Each is named in lower case, with hyphens. */
public enum Fault {
    KILL_LEADER,
    KILL_STANDBY,
    KILL_ZOOKEEPER,
    KILL_COORDINATOR,
    KILL_TABLET,
    KILL_JOBMANAGER,
    KILL_TASKMANAGER,
    FREEZE_LEADER,
    FREEZE_STANDBY,
    FREEZE_ZOOKEEPER,
    FREEZE_COORDINATOR,
    FREEZE_TABLET,
    FREEZE_JOBMANAGER,
    FREEZE_TASKMANAGER,
    RESTART_SOURCE,
    CRASH_SOURCE,
    CUT_S3,
    BLACK_HOLE_S3,
    CUT_CATALOG,
    BLACK_HOLE_CATALOG,
    /** Adds a task manager, or removes the one that was added. */
    RESCALE,
    ROLLING_RESTART;

    public static Fault named(String name) {
        return Stream.of(values())
                .filter(fault -> fault.toString().equals(name.strip()))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("There is no fault " + name + " among " + List.of(values())));
    }

    /** Shuffles the kinds again and again, so that none comes twice before each has come once. */
    public static List<Fault> schedule(long seed, List<Fault> kinds, int count) {
        if (kinds.isEmpty()) {
            throw new IllegalArgumentException("No kind of fault was given");
        }
        Random random = new Random(seed);
        List<Fault> schedule = new ArrayList<>();
        for (int round = 0; schedule.size() < count; round++) {
            List<Fault> shuffled = new ArrayList<>(kinds);
            // It takes as long as ten others.
            if (round % 4 != 0 && kinds.size() > 1) {
                shuffled.remove(ROLLING_RESTART);
            }
            Collections.shuffle(shuffled, random);
            schedule.addAll(shuffled);
        }
        return List.copyOf(schedule.subList(0, count));
    }

    /** Whether it takes one process away, for good or for a while. */
    public boolean losesProcess() {
        return name().startsWith("KILL_") || name().startsWith("FREEZE_");
    }

    /** Of one that loses a process: the role, or for a server {@code leader} or {@code standby}. */
    String victim() {
        return toString().substring(toString().indexOf('-') + 1);
    }

    /** Whether another process of the role stands ready, in a cluster with or without spares. */
    public boolean isOfReplicatedRole(boolean spares) {
        return losesProcess()
                && !victim().equals("coordinator")
                && (spares || !Set.of("zookeeper", "jobmanager").contains(victim()));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
