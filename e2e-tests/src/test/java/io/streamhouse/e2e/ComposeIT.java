package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.Tool;
import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Key;
import io.streamhouse.server.roles.RoleName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.ComposeContainer;
import org.testcontainers.containers.Container;
import org.testcontainers.containers.ContainerState;

class ComposeIT {
    private static final Path FILE = Distribution.checkout().resolve("docker-compose.yml");
    private static final String BALANCE =
            "SELECT count(*) > 50000 AND sum(total) = (SELECT sum(amount) FROM shop.payments) AS whole FROM shop.orders";

    private static JsonNode services;

    @BeforeAll
    static void passesComposeConfig() {
        Tool.Outcome outcome = Tool.COMPOSE.run(
                Map.of(), List.of("--file", FILE.toString(), "--env-file", "/dev/null", "--profile", "*", "config"));
        assertThat(outcome.status()).as(outcome.output()).isZero();
        services = Helm.documents(outcome.output()).get(0).get("services");
    }

    @Test
    void givesEveryRoleSettingsThatTheProductTakes() {
        Set<String> roles = new HashSet<>();
        for (Map.Entry<String, JsonNode> service : services.properties()) {
            if (service.getValue().at("/command/0").asText().equals("run")) {
                roles.add(service.getValue().at("/command/1").asText());
                Map<String, String> environment = new HashMap<>();
                service.getValue()
                        .get("environment")
                        .properties()
                        .forEach(each ->
                                environment.put(each.getKey(), each.getValue().asText()));
                ClusterConfig cluster = Config.load(null, environment).cluster();

                assertThat(cluster.node().address()).isEqualTo(service.getKey());
                assertThat(Stream.concat(cluster.zooKeepers().stream(), cluster.fluss().servers().stream()))
                        .allMatch(server -> services.has(server.replaceFirst(":.*", "")));
                assertThat(environment.keySet())
                        .isSubsetOf(Stream.concat(
                                        Stream.of("STREAMHOUSE_ADMIN_TOKEN"),
                                        Stream.of(Key.values()).map(Key::variable))
                                .toList());
            }
        }
        assertThat(roles)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(RoleName.values()).map(RoleName::toString).toList());
    }

    @Test
    void publishesPortsOnLoopbackAlone() {
        assertThat(services.findValues("ports").stream().flatMap(JsonNode::valueStream))
                .isNotEmpty()
                .allMatch(port -> port.path("host_ip").asText().equals("127.0.0.1"));
    }

    @Test
    void itsHealthCheckTellsAReadyRoleFromOneThatWaits() throws IOException {
        String check = services.at("/server-0/healthcheck/test/3").asText();

        assertThat(exitOf(check, Shared.streamhouse().url().getPort())).isZero();
        HttpServer waiting = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        waiting.createContext("/", exchange -> exchange.sendResponseHeaders(503, -1));
        waiting.start();
        try {
            assertThat(exitOf(check, waiting.getAddress().getPort())).isNotZero();
        } finally {
            waiting.stop(0);
        }
    }

    private static int exitOf(String check, int port) {
        return Program.start(List.of("bash", "-c", check.replace("7480", Integer.toString(port))), Map.of(), "KILL")
                .await(Duration.ofMinutes(1));
    }

    static boolean hasDocker() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    @Test
    @EnabledIf(value = "hasDocker", disabledReason = "It needs a Docker engine")
    void replicatesTheShopAndOutlivesATabletServer() {
        try (ComposeContainer cluster = new ComposeContainer(FILE.toFile())
                .withBuild(true)
                .withPull(false)
                .withEnv("ADMIN_TOKEN", "test-token")) {
            Stream.of("HTTP", "POSTGRES", "FLIGHT", "REDIS", "SECOND_HTTP")
                    .forEach(port -> cluster.withEnv(port + "_PORT", Integer.toString(Ports.freeRange(1))));
            cluster.start();
            ContainerState server =
                    cluster.getContainerByServiceName("server-1-1").orElseThrow();
            Await.untilAsserted("the shop is in the lake", () -> requireWhole(server));

            server.getDockerClient()
                    .killContainerCmd(cluster.getContainerByServiceName("tablet-0-1")
                            .orElseThrow()
                            .getContainerId())
                    .exec();
            Await.untilAsserted("the shop flows on", () -> requireWhole(server));
        }
    }

    private static void requireWhole(ContainerState server) {
        try {
            Container.ExecResult result = server.execInContainer(
                    "streamhouse",
                    "sql",
                    "--url",
                    "http://127.0.0.1:7480",
                    "--token",
                    "test-token",
                    "--format",
                    "csv",
                    "-e",
                    "SYNC shop TO WARM; " + BALANCE);
            assertThat(result.getStdout()).as(result.getStderr()).contains("whole\ntrue");
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
