package io.streamhouse.e2e.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Helm;
import io.streamhouse.e2e.SqlClient;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Sandbox;
import io.streamhouse.sandbox.SeaweedFs;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;

/**
 * The chart's pods as processes on loopback, with a real PostgreSQL for the catalog and a real S3 server, each behind a relay.
 * Nothing outlives this JVM.
 */
public final class Cluster implements AutoCloseable {
    private static final String RELEASE = "house";
    private static final String CATALOG = "catalog";
    /** In the order of a rolling restart. */
    private static final List<String> ROLES =
            List.of("zookeeper", "coordinator", "tablet", "jobmanager", "taskmanager", "server");

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final Network network = new Network();
    private final List<Pod> pods = new CopyOnWriteArrayList<>();
    private final Path logs;
    private final boolean spares;
    private final BiConsumer<String, Integer> exits;
    private final Path directory;
    private final Relay catalogRelay;
    private final Relay s3Relay;
    private final Map<String, String> secret;
    private int revision;

    /**
     * Starts all pods at once, and does not wait for them.
     *
     * @param spares whether it has three ZooKeepers and two job managers, as the chart has by default, or one of each
     * @param logs gets a file for each pod
     * @param exits told the pod and the status of each exit that nobody asked for
     */
    public Cluster(boolean spares, Path logs, BiConsumer<String, Integer> exits) {
        this.spares = spares;
        this.logs = logs;
        this.exits = exits;
        try {
            TemporaryDirectory temporary = new TemporaryDirectory("streamhouse-cluster-");
            closers.push(temporary::close);
            directory = temporary.path();
            Postgres catalog = Postgres.start();
            closers.push(catalog::close);
            catalog.createDatabase(CATALOG);
            SeaweedFs s3 = SeaweedFs.start();
            closers.push(s3::close);
            catalogRelay = relayTo(catalog.port());
            s3Relay = relayTo(URI.create(s3.endpoint()).getPort());
            secret = Map.of(
                    "admin-token", randomHex(),
                    "secret-key", randomHex() + randomHex(),
                    "catalog-password", catalog.password(),
                    "fluss-password", randomHex(),
                    "s3-access-key", s3.accessKey(),
                    "s3-secret-key", s3.secretKey());
            closers.push(() -> pods.forEach(pod -> pod.delete("KILL")));
            Manifests manifests = render(2);
            manifests.pods().forEach(spec -> network.address(spec.hostName()));
            manifests.ofKind("Service").stream()
                    .filter(service -> !service.at("/spec/clusterIP").asText().equals("None"))
                    .forEach(this::balance);
            manifests.pods().forEach(this::add);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private static String randomHex() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    private Relay relayTo(int port) {
        Relay relay = new Relay(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                () -> Optional.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
        closers.push(relay::close);
        return relay;
    }

    private Manifests render(int taskManagers) {
        String values = """
                secret: house
                catalog: {url: 'postgresql://%s@%s:%d/%s'}
                storage: s3://%s/house
                s3: {endpoint: 'http://%s:%d', region: %s}
                tls: {allowPlaintext: true}
                config: {query.memory_limit: 256MB}
                pods: {annotations: {revision: '%d'}}
                taskmanager: {replicas: %d}
                """.formatted(
                        Postgres.USER,
                        Sandbox.HOST,
                        catalogRelay.port(),
                        CATALOG,
                        SeaweedFs.BUCKET,
                        Sandbox.HOST,
                        s3Relay.port(),
                        SeaweedFs.REGION,
                        revision,
                        taskManagers);
        return new Manifests(
                Helm.template(
                        RELEASE, spares ? values : values + "zookeeper: {replicas: 1}\njobmanager: {replicas: 1}\n"),
                secret);
    }

    /** As kube-proxy does, sends each new connection to one of the ready pods, and leaves the old ones alone. */
    private void balance(JsonNode service) {
        String address = network.address(Manifests.name(service) + "." + Manifests.DOMAIN);
        for (JsonNode port : service.at("/spec/ports")) {
            Relay relay =
                    new Relay(new InetSocketAddress(address, port.path("port").asInt()), () -> {
                        List<Pod> ready = pods.stream()
                                .filter(pod -> pod.isReady() && pod.spec().isSelectedBy(service))
                                .toList();
                        return ready.isEmpty()
                                ? Optional.empty()
                                : Optional.of(ready.get(
                                                ThreadLocalRandom.current().nextInt(ready.size())))
                                        .map(pod -> new InetSocketAddress(
                                                pod.address(), pod.spec().port(port.path("targetPort"))));
                    });
            closers.push(relay::close);
        }
    }

    private void add(PodSpec spec) {
        pods.add(new Pod(spec, directory.resolve(spec.name()), logs.resolve(spec.name() + ".log"), network, exits));
    }

    public List<Pod> pods() {
        return List.copyOf(pods);
    }

    public List<Pod> pods(String role) {
        return pods.stream().filter(pod -> pod.role().equals(role)).toList();
    }

    /** The names of the pods that do not answer their readiness probes now. */
    public List<String> unready() {
        return pods.stream()
                .filter(pod -> !pod.isReady() || !pod.answersProbe())
                .map(Pod::name)
                .toList();
    }

    /** A client of each server, by its pod's name. */
    public Map<String, SqlClient> servers(Duration limit) {
        Map<String, SqlClient> servers = new TreeMap<>();
        pods("server")
                .forEach(pod -> servers.put(
                        pod.name(), new SqlClient(pod.url(), requireNonNull(secret.get("admin-token")), limit)));
        return servers;
    }

    public Relay catalog() {
        return catalogRelay;
    }

    public Relay s3() {
        return s3Relay;
    }

    /** Changes the number of task managers. Returns the exit status of each that went. */
    public Map<String, Integer> scale(int taskManagers) {
        Map<String, PodSpec> wanted = specs(taskManagers);
        Map<String, Integer> statuses = new LinkedHashMap<>();
        for (Pod pod : pods()) {
            if (wanted.remove(pod.name()) == null) {
                pods.remove(pod);
                statuses.put(pod.name(), pod.delete("TERM"));
            }
        }
        wanted.values().forEach(this::add);
        return statuses;
    }

    /** Replaces every pod, each once the one before it is ready, as an upgrade does. Returns the exit status of each. */
    public Map<String, Integer> roll() {
        revision++;
        Map<String, PodSpec> next = specs(pods("taskmanager").size());
        Map<String, Integer> statuses = new LinkedHashMap<>();
        for (String role : ROLES) {
            List<Pod> replicas = pods(role);
            for (int ordinal = replicas.size() - 1; ordinal >= 0; ordinal--) {
                Pod pod = replicas.get(ordinal);
                statuses.put(pod.name(), pod.replace(requireNonNull(next.get(pod.name()))));
                Await.until(pod.name() + " is ready", pod::isReady);
            }
        }
        return statuses;
    }

    private Map<String, PodSpec> specs(int taskManagers) {
        Map<String, PodSpec> specs = new LinkedHashMap<>();
        render(taskManagers).pods().forEach(spec -> specs.put(spec.name(), spec));
        return specs;
    }

    @Override
    public void close() {
        Runnable closer = closers.poll();
        if (closer != null) {
            try {
                closer.run();
            } finally {
                close();
            }
        }
    }
}
