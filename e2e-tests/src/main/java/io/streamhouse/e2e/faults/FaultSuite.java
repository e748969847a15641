package io.streamhouse.e2e.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Distribution;
import io.streamhouse.e2e.Refusal;
import io.streamhouse.e2e.SqlClient;
import io.streamhouse.e2e.cluster.Cluster;
import io.streamhouse.e2e.cluster.Pod;
import io.streamhouse.e2e.faults.Progress.Part;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.SandboxException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a cluster, puts it under load, inflicts one fault after another, and at the end checks every row. */
public final class FaultSuite {
    /** The status of a process that has lost its lease or its session. */
    private static final int GAVE_WAY = 70;

    private static final Duration REQUEST_LIMIT = Duration.ofMinutes(2);
    private static final List<Part> PROMPT_PARTS = List.of(Part.HOT, Part.WRITES, Part.VIEW, Part.REFLEX);
    private static final List<Part> ALL_PARTS = List.of(Part.values());

    /** There are no failures if nothing was lost, repeated or torn. */
    public record Result(List<Recovery> recoveries, List<String> failures) {}

    private final Cluster cluster;
    private final Load load;
    private final Saboteur saboteur;
    private final Findings findings;
    private final Consumer<String> log;
    private final List<Recovery> recoveries = new ArrayList<>();

    private FaultSuite(Cluster cluster, Load load, Saboteur saboteur, Findings findings, Consumer<String> log) {
        this.cluster = cluster;
        this.load = load;
        this.saboteur = saboteur;
        this.findings = findings;
        this.log = log;
    }

    /** What it prints is also kept in {@code e2e-tests/target/logs/faults-SEED}, beside each pod's log. */
    public static Result run(long seed, List<Fault> schedule, boolean spares, PrintStream out) {
        Path logs = Distribution.checkout().resolve("e2e-tests/target/logs/faults-" + seed);
        try (PrintStream file = emptied(logs)) {
            Consumer<String> log = line -> {
                String stamped = LocalTime.now(ZoneOffset.UTC)
                                .truncatedTo(ChronoUnit.SECONDS)
                                .format(DateTimeFormatter.ISO_LOCAL_TIME)
                        + " " + line;
                out.println(stamped);
                file.println(stamped);
            };
            log.accept("Seed " + seed + ", " + schedule.size() + " faults. The logs are in " + logs);
            return run(seed, schedule, spares, logs, log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static PrintStream emptied(Path logs) throws IOException {
        try (Stream<Path> old = Files.list(Files.createDirectories(logs))) {
            for (Path file : old.toList()) {
                Files.delete(file);
            }
        }
        return new PrintStream(logs.resolve("suite.log").toFile(), UTF_8);
    }

    private static Result run(long seed, List<Fault> schedule, boolean spares, Path logs, Consumer<String> log) {
        Findings findings = new Findings(log);
        BiConsumer<String, Integer> exits = (pod, status) -> {
            log.accept("  " + pod + " exited with status " + status);
            if (status != GAVE_WAY) {
                findings.add(pod + " crashed", "its status was " + status);
            }
        };
        try (Cluster cluster = new Cluster(spares, logs, exits);
                Postgres source = Postgres.start();
                Load load = new Load(seed, source, cluster.servers(REQUEST_LIMIT), findings, log)) {
            FaultSuite suite = new FaultSuite(cluster, load, new Saboteur(seed, cluster, source, load), findings, log);
            suite.begin();
            suite.inflict(schedule);
            findings.during("at the end");
            log.accept("Checking every row");
            load.finish();
            new FinalCheck(load, source, cluster.servers(REQUEST_LIMIT).values(), findings).run();
            log.accept("Seed " + seed + ": " + suite.recoveries.size() + " faults, " + load.ledger.last()
                    + " transactions, "
                    + (load.notes.acknowledged() + load.events.acknowledged()) + " acknowledged writes, "
                    + load.queries.answeredInAll()
                    + " checked reads, " + findings.all().size() + " failed checks\n\n"
                    + Recovery.summary(suite.recoveries));
            return new Result(List.copyOf(suite.recoveries), findings.all());
        }
    }

    private void begin() {
        try {
            awaitPods();
            log.accept("The cluster is ready");
            load.create();
            log.accept("The source, the tables and the jobs are there");
            load.start();
            awaitRecovery(System.nanoTime());
        } catch (AssertionError | RuntimeException e) {
            diagnose();
            throw e;
        }
    }

    private void inflict(List<Fault> schedule) {
        for (Fault fault : schedule) {
            String name = "fault " + (recoveries.size() + 1) + ", " + fault;
            findings.during(name);
            log.accept("Inflicting " + name);
            long begun = System.nanoTime();
            try {
                Supplier<String> aimed = saboteur.aim(fault);
                begun = System.nanoTime();
                log.accept("  " + aimed.get());
            } catch (AssertionError | SandboxException e) {
                findings.add("it did not go as planned", String.valueOf(e.getMessage()));
                diagnose();
            }
            long ended = System.nanoTime();
            boolean recovered = recovers(ended) || recoversByForce();
            measure(fault, begun, ended);
            if (!recovered) {
                return;
            }
        }
    }

    private void measure(Fault fault, long begun, long ended) {
        Map<Part, Duration> fresh = new EnumMap<>(Part.class);
        ALL_PARTS.forEach(part -> fresh.put(part, load.progress.freshAgain(part, begun)));
        Queries.Tally tally = load.queries.tally();
        Recovery recovery = new Recovery(
                fault,
                Duration.ofNanos(ended - begun),
                requireNonNull(fresh.get(Part.HOT)),
                Collections.max(fresh.values()),
                tally.asked(),
                tally.errors(),
                tally.longestWait());
        recoveries.add(recovery);
        log.accept("  " + recovery
                + fresh.entrySet().stream()
                        .filter(part -> !part.getValue().isZero())
                        .map(part -> "; " + part.getKey() + " " + Recovery.seconds(part.getValue()))
                        .collect(Collectors.joining()));
    }

    private boolean recovers(long endedNanos) {
        try {
            awaitRecovery(endedNanos);
            return true;
        } catch (AssertionError e) {
            findings.add("the cluster did not recover", String.valueOf(e.getMessage()));
            diagnose();
            return false;
        }
    }

    /** So that the run can go on, and find more. */
    private boolean recoversByForce() {
        log.accept("  Killing every pod");
        cluster.pods().forEach(Pod::kill);
        return recovers(System.nanoTime());
    }

    /** A process may disturb the others as it comes back, so the prompt parts must show a commit from after that. */
    private void awaitRecovery(long endedNanos) {
        awaitParts(endedNanos, ALL_PARTS);
        awaitPods();
        awaitParts(System.nanoTime(), PROMPT_PARTS);
    }

    private void awaitPods() {
        Await.untilAsserted("every pod is ready", () -> {
            List<String> unready = cluster.pods().stream()
                    .filter(pod -> !pod.isReady())
                    .map(Pod::name)
                    .toList();
            requireNone(unready.isEmpty() ? cluster.unready() : unready);
        });
    }

    private void awaitParts(long nanos, List<Part> parts) {
        Await.untilAsserted("every part shows a new commit", () -> requireNone(load.progress.behind(nanos, parts)));
    }

    private static void requireNone(List<?> lagging) {
        if (!lagging.isEmpty()) {
            throw new AssertionError("all but " + lagging);
        }
    }

    private void diagnose() {
        cluster.pods().stream().filter(Pod::isReady).forEach(Pod::dumpThreads);
        log.accept("  Not ready: " + cluster.unready());
        SqlClient server =
                cluster.servers(Duration.ofSeconds(10)).values().iterator().next();
        for (String query : List.of(
                "name, state, error FROM sys.jobs",
                "name, state, error FROM sys.sources",
                "table_name, state, error FROM sys.tables")) {
            try {
                log.accept("  " + query + ": " + server.sql("SELECT " + query).rows());
            } catch (Refusal | UncheckedIOException e) {
                log.accept("  " + query + ": " + e);
            }
        }
    }
}
