package io.streamhouse.e2e.faults;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.cluster.Cluster;
import io.streamhouse.e2e.cluster.Pod;
import io.streamhouse.e2e.cluster.Relay;
import io.streamhouse.e2e.faults.Progress.Part;
import io.streamhouse.sandbox.Postgres;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Inflicts faults. Each proves that it fired, or fails with an {@link AssertionError}, and leaves nothing frozen or cut. */
final class Saboteur {
    private static final int KILLED = 128 + 9;
    private static final Set<Integer> STOPPED_CLEANLY = Set.of(0, 128 + 15);
    /** Past the time after which ZooKeeper, Flink and the servers give a process up. */
    private static final Duration FREEZE = Duration.ofSeconds(14);

    private static final Duration WAKING = Duration.ofMillis(300);
    private static final List<Part> WRITTEN_PARTS =
            List.of(Part.HOT, Part.WRITES, Part.VIEW, Part.REFLEX, Part.ICEBERG, Part.PAIMON);

    private record Victim(Pod pod, String description) {}

    private final Cluster cluster;
    private final Postgres source;
    private final Load load;
    private final Random random;
    private final Map<String, Integer> turns = new HashMap<>();

    Saboteur(long seed, Cluster cluster, Postgres source, Load load) {
        this.cluster = cluster;
        this.source = source;
        this.load = load;
        random = new Random(seed);
    }

    /** Chooses the victim. The result inflicts the fault, and once that is over says what showed that it fired. */
    Supplier<String> aim(Fault fault) {
        AtomicReference<Victim> victim = new AtomicReference<>();
        if (fault.losesProcess()) {
            Await.untilAsserted("there is a victim", () -> victim.set(victim(fault.victim())));
        }
        return () -> inflict(fault, victim.get());
    }

    private String inflict(Fault fault, @Nullable Victim victim) {
        load.queries.restart(server -> fault == Fault.ROLLING_RESTART
                && cluster.pods("server").stream().anyMatch(pod -> pod.name().equals(server) && !pod.isReady()));
        return switch (fault) {
            case RESTART_SOURCE -> restartSource(source::stop);
            case CRASH_SOURCE -> restartSource(source::crash);
            case CUT_S3 -> cutOff(cluster.s3(), Relay::cut);
            case BLACK_HOLE_S3 -> cutOff(cluster.s3(), Relay::blackHole);
            case CUT_CATALOG -> cutOff(cluster.catalog(), Relay::cut);
            case BLACK_HOLE_CATALOG -> cutOff(cluster.catalog(), Relay::blackHole);
            case RESCALE -> rescale();
            case ROLLING_RESTART -> stoppedCleanly(cluster.roll());
            default -> {
                Pod pod = requireNonNull(victim).pod();
                load.queries.restart(pod.name()::equals);
                yield victim.description()
                        + (fault.name().startsWith("KILL")
                                ? kill(pod)
                                : freeze(
                                        pod,
                                        fault.isOfReplicatedRole(
                                                cluster.pods("jobmanager").size() > 1)));
            }
        };
    }

    /** The replicas of a role take turns, but a job manager is passed over unless it leads, and a task manager unless it writes to a tier. */
    private Victim victim(String role) {
        if (role.equals("leader") || role.equals("standby")) {
            return cluster.pods("server").stream()
                    .filter(pod -> is(role, pod))
                    .map(pod -> new Victim(pod, pod.name()))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("No server is the " + role));
        }
        List<Pod> pods = cluster.pods(role);
        Pod pod = pods.get(turns.merge(role, 1, Integer::sum) % pods.size());
        require(
                !role.equals("jobmanager") || pod.output().contains("leads Flink"),
                pod.name() + " does not lead Flink");
        if (!role.equals("taskmanager")) {
            return new Victim(pod, pod.name());
        }
        List<String> jobs = Placement.jobsOn(pod, cluster.pods("jobmanager").get(0));
        require(
                jobs.stream().anyMatch(job -> job.contains("ingest") || job.contains("tiering")),
                pod.name() + " runs only " + jobs);
        return new Victim(pod, pod.name() + ", with the jobs " + jobs + ",");
    }

    private static boolean is(String role, Pod server) {
        return server.answersProbe() && server.health().replace(" ", "").contains("\"role\":\"" + role + "\"");
    }

    private String kill(Pod pod) {
        boolean evicted = random.nextBoolean();
        int status = evicted ? pod.evict() : pod.kill();
        require(status == KILLED, pod.name() + " had already exited with status " + status);
        return " was killed" + (evicted ? ", and lost its scratch disk" : "");
    }

    private String freeze(Pod pod, boolean replicated) {
        pod.freeze();
        try {
            long frozen = System.nanoTime();
            Await.pause(FREEZE);
            if (replicated) {
                // What the process had sent before it froze cannot pass for a successor's work.
                long later = frozen + TimeUnit.SECONDS.toNanos(1);
                Await.untilAsserted("successors have taken over from " + pod.name(), () -> {
                    List<Part> behind = load.progress.behind(later, WRITTEN_PARTS);
                    require(behind.isEmpty(), behind + " stand still");
                });
            }
            if (pod.role().equals("server")) {
                load.ambush(pod.name());
                Await.pause(WAKING);
            }
            require(pod.isFrozen(), pod.name() + " did not stay frozen");
            return " was frozen" + (replicated ? " until all went on without it" : "");
        } finally {
            pod.thaw();
        }
    }

    private String restartSource(Runnable stop) {
        String started = startTime();
        try {
            stop.run();
            Await.pause(Duration.ofMillis(random.nextInt(2000)));
        } finally {
            source.restart();
        }
        require(!startTime().equals(started), "The source has the same start time");
        return "the source has a new start time";
    }

    private String startTime() {
        return source.query(Bank.DATABASE, "SELECT pg_postmaster_start_time()").toString();
    }

    /** For less than a server's lease at times, and at times for more. */
    private String cutOff(Relay relay, Consumer<Relay> how) {
        long before = relay.hindered();
        how.accept(relay);
        try {
            Await.until("the relay has hindered something", () -> relay.hindered() > before);
            Await.pause(Duration.ofMillis(2000 + random.nextInt(8000)));
        } finally {
            relay.mend();
        }
        return "the relay refused or held " + (relay.hindered() - before) + " connections or messages";
    }

    private String rescale() {
        if (cluster.pods("taskmanager").size() > 2) {
            return stoppedCleanly(cluster.scale(2));
        }
        cluster.scale(3);
        Pod added = cluster.pods("taskmanager").get(2);
        Await.until(added.name() + " is ready", added::isReady);
        return added.name() + " has joined";
    }

    private static String stoppedCleanly(Map<String, Integer> statuses) {
        require(
                !statuses.isEmpty() && STOPPED_CLEANLY.containsAll(statuses.values()),
                "Not every pod stopped cleanly: " + statuses);
        return (statuses.size() == 1 ? statuses.keySet().iterator().next() : statuses.size() + " pods")
                + " stopped cleanly";
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}
