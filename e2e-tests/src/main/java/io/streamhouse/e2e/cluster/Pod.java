package io.streamhouse.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Distribution;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One role's process. It is started again when it exits, and probed for readiness, as a kubelet would. There is no liveness probe,
 * so that a frozen process can come back.
 */
public final class Pod {
    private static final Duration RESTART_PAUSE = Duration.ofMillis(500);
    private static final String STARTED = "a new process starts";
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final Map<String, Integer> HEAP_MEGABYTES = Map.of(
            "zookeeper", 96, "coordinator", 192, "tablet", 384, "jobmanager", 384, "taskmanager", 640, "server", 640);
    /** Ten JVMs share two cores, and spend most of them on starting. */
    private static final String CHEAP_JVM =
            "-Xms64m -XX:-UseG1GC -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m"
                    + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:-UsePerfData";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Path root;
    private final Path log;
    private final String address;
    private final BiConsumer<String, Integer> exits;
    private final ScheduledExecutorService kubelet = Executors.newScheduledThreadPool(2);
    private volatile PodSpec spec;
    private volatile @Nullable Program process;
    private volatile @Nullable Program ready;
    /** A pod that is terminating leaves its Service, whatever it answers. */
    private volatile @Nullable Program ending;

    private volatile String health = "";
    private int failedProbes;
    private long nextProbeNanos = System.nanoTime();

    /** @param exits told the pod and the status of each exit that nobody asked for */
    @SuppressWarnings("FutureReturnValueIgnored") // The tasks end with their executor.
    Pod(PodSpec spec, Path root, Path log, Network network, BiConsumer<String, Integer> exits) {
        this.spec = spec;
        this.root = root;
        this.log = log;
        this.exits = exits;
        address = network.address(spec.hostName());
        mount();
        network.keep(root.resolve("hosts"), spec.hostName());
        start();
        kubelet.scheduleWithFixedDelay(this::restartIfExited, 0, RESTART_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        kubelet.scheduleWithFixedDelay(this::probe, 0, RESTART_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
    }

    public String name() {
        return spec.name();
    }

    public String role() {
        return spec.role();
    }

    PodSpec spec() {
        return spec;
    }

    String address() {
        return address;
    }

    public URI url() {
        return URI.create("http://" + address + ":" + spec.port(spec.container().at("/readinessProbe/httpGet/port")));
    }

    private void mount() {
        try {
            spec.mount(root);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void start() {
        int heap = requireNonNull(HEAP_MEGABYTES.get(role()));
        Map<String, String> environment = spec.environment(root);
        environment.put("STREAMHOUSE_NODE_BIND", address);
        environment.replace("STREAMHOUSE_LISTEN_ADDRESS", address);
        environment.put("AWS_EC2_METADATA_DISABLED", "true");
        environment.put(
                "STREAMHOUSE_JAVA_OPTS",
                String.join(
                        " ",
                        CHEAP_JVM,
                        "-Xmx" + heap + "m",
                        "-XX:MaxNewSize=" + heap / 4 + "m",
                        "-Djdk.net.hosts.file=" + root.resolve("hosts"),
                        "-Djava.io.tmpdir=" + spec.mounted(root, "/tmp"),
                        environment.getOrDefault("STREAMHOUSE_JAVA_OPTS", "")));
        note(STARTED);
        process = Distribution.spawnLogged(environment, spec.arguments(root), log, root.resolve("pid"));
    }

    private void note(String event) {
        try {
            Files.writeString(
                    log,
                    "=== " + Instant.now() + " " + event + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void restartIfExited() {
        Program last = process;
        if (last != null && !last.isAlive()) {
            int status = last.await(LIMIT);
            note("exited with status " + status);
            exits.accept(name(), status);
            start();
        }
    }

    /** At the chart's pace while it is ready, and faster while it is not. */
    private void probe() {
        JsonNode probe = spec.container().path("readinessProbe");
        if (isReady() && System.nanoTime() - nextProbeNanos < 0) {
            return;
        }
        nextProbeNanos = System.nanoTime()
                + TimeUnit.SECONDS.toNanos(probe.path("periodSeconds").asInt(10));
        Program probed = process;
        if (answersProbe()) {
            failedProbes = 0;
            ready = probed;
        } else if (++failedProbes >= probe.path("failureThreshold").asInt(3)) {
            ready = null;
        }
    }

    /** Asks it now. */
    public boolean answersProbe() {
        JsonNode probe = spec.container().path("readinessProbe");
        try {
            HttpResponse<String> response = HTTP.send(
                    HttpRequest.newBuilder(
                                    url().resolve(probe.at("/httpGet/path").asText()))
                            .timeout(Duration.ofSeconds(
                                    probe.path("timeoutSeconds").asInt(1)))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            health = response.body();
            return response.statusCode() == 200;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Whether a Service would send it connections. */
    public boolean isReady() {
        Program probed = ready;
        return probed != null && probed == process && probed != ending && probed.isAlive();
    }

    /** The body of its last answer to a probe. */
    public String health() {
        return health;
    }

    /** What its present process has printed. */
    public String output() {
        try {
            String all = new String(Files.readAllBytes(log), UTF_8);
            return all.substring(all.lastIndexOf(STARTED));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code kill -9}, and a new process in the same pod. Returns the old one's exit status. */
    public synchronized int kill() {
        int status = end("KILL", LIMIT);
        start();
        return status;
    }

    /** As when its node is lost: {@code kill -9}, and a new pod that has only the claims of the old one. */
    public synchronized int evict() {
        int status = end("KILL", LIMIT);
        mount();
        start();
        return status;
    }

    /** SIGTERM, and a new pod. Returns the old one's exit status. */
    synchronized int replace(PodSpec next) {
        int status = end("TERM", spec.grace());
        spec = next;
        mount();
        start();
        return status;
    }

    private int end(String signal, Duration grace) {
        Program last = requireNonNull(process, "it was deleted");
        ending = last;
        if (signal.equals("TERM")) {
            Await.pause(spec.preStop());
        }
        note("SIG" + signal);
        last.signal(signal);
        try {
            return last.await(grace);
        } catch (SandboxException pastGrace) {
            return last.await(LIMIT);
        }
    }

    /** Returns once the kernel shows the process as stopped. */
    public synchronized void freeze() {
        signal("STOP");
        Await.until(name() + " is frozen", this::isFrozen);
    }

    public synchronized void thaw() {
        signal("CONT");
    }

    /** Makes it print its threads into its log. */
    public synchronized void dumpThreads() {
        signal("QUIT");
    }

    private void signal(String signal) {
        note("SIG" + signal);
        requireNonNull(process, "it was deleted").signal(signal);
    }

    public boolean isFrozen() {
        try {
            return Files.readAllLines(Path.of(
                            "/proc", Files.readString(root.resolve("pid")).strip(), "stat"))
                    .get(0)
                    .contains(") T ");
        } catch (IOException e) {
            return false;
        }
    }

    /** Ends it for good, and returns its exit status. */
    synchronized int delete(String signal) {
        kubelet.shutdownNow();
        int status = end(signal, spec.grace());
        process = null;
        return status;
    }
}
