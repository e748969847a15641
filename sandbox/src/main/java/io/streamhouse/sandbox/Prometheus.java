package io.streamhouse.sandbox;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A real, throw-away Prometheus on loopback, which also takes remote writes. */
public final class Prometheus implements AutoCloseable {
    private final Sandbox sandbox;

    private Prometheus(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    /** The function is given the server's own {@code host:port}, and gives the text of {@code prometheus.yml}. */
    public static Prometheus start(UnaryOperator<String> configuration) {
        // It must reach this machine's loopback, so there is no image.
        Software software = new Software(
                "Prometheus 2.33 or newer",
                List.of("prometheus"),
                List.of("prometheus", "--version"),
                Pattern.compile("version (2\\.(3[3-9]|[4-9]\\d)|[3-9])\\."),
                List.of(requireNonNull(Tool.PROMTOOL.path().getParent()).toString()),
                null,
                "prometheus",
                Map.of());
        Prometheus prometheus = new Prometheus(Sandbox.open(software, 1, System.err::println));
        try {
            String address = prometheus.url().getAuthority();
            List<String> arguments = List.of(
                    "--config.file=" + prometheus.sandbox.write("prometheus.yml", configuration.apply(address)),
                    "--storage.tsdb.path=" + prometheus.sandbox.path("data"),
                    "--web.listen-address=" + address,
                    "--web.enable-remote-write-receiver");
            Program server = prometheus.sandbox.start("prometheus", arguments, Map.of(), "KILL");
            server.awaitReady(() -> server.output().contains("Server is ready"), Duration.ofMinutes(1));
            return prometheus;
        } catch (RuntimeException e) {
            prometheus.close();
            throw e;
        }
    }

    public URI url() {
        return URI.create("http://" + Sandbox.HOST + ":" + sandbox.port(0));
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
