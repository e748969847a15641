package io.streamhouse.sandbox;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The programs that check the chart, the Compose file and the alert rules. They run on this machine, never in a container. */
public enum Tool {
    HELM(
            "Helm 3.14 or newer",
            "helm",
            "version",
            "Version:\"v(3\\.(1[4-9]|[2-9]\\d)|[4-9])",
            "kubernetes-helm",
            Map.of()),
    COMPOSE(
            "Docker Compose 2.24 or newer",
            "docker-compose",
            "version",
            "version (dev|v?(2\\.(2[4-9]|[3-9]\\d)|[3-9])\\.)",
            "docker-compose",
            Map.of()),
    PROMTOOL(
            "Prometheus's promtool",
            "promtool",
            "--version",
            "promtool",
            "prometheus",
            Map.of("apt-get", List.of("prometheus"))),
    ETCD("etcd 3.4 or newer", "etcd", "--version", "Version: 3\\.([4-9]|\\d\\d)", "etcd", Map.of()),
    API_SERVER(
            "kube-apiserver 1.30 or newer",
            "kube-apiserver",
            "--version",
            "v1\\.[3-9]\\d",
            "kubernetes-server",
            Map.of());

    private static final Duration LIMIT = Duration.ofMinutes(5);

    /** What a run returned, and its standard output and error together. */
    public record Outcome(int status, String output) {}

    @SuppressWarnings("ImmutableEnumChecker") // A record of lists that cannot be changed.
    private final Software software;

    @SuppressWarnings("ImmutableEnumChecker") // Found once.
    private @Nullable Path path;

    Tool(
            String name,
            String program,
            String versionArgument,
            String accepted,
            String condaPackage,
            Map<String, List<String>> systemPackages) {
        software = new Software(
                name,
                List.of(program),
                List.of(program, versionArgument),
                Pattern.compile(accepted),
                List.of(),
                null,
                condaPackage,
                systemPackages);
    }

    /** Finds the program, or fetches it. */
    public synchronized Path path() {
        if (path == null && this == PROMTOOL) {
            // conda-forge's Prometheus comes without it.
            Installer installer = new Installer(software, System.err::println);
            path = installer
                    .findOnMachine()
                    .or(() -> installer.unpackFromDebian("prometheus"))
                    .orElseThrow(() -> new SandboxException(
                            "promtool is needed. Put the one from a release of Prometheus on the PATH."))
                    .resolve("promtool");
        } else if (path == null) {
            Sandbox sandbox = Sandbox.open(software, 1, System.err::println);
            try (sandbox) {
                path = Path.of(sandbox.locate(software.programs().get(0)));
            }
        }
        return path;
    }

    /** Starts it as this user, so that it can read the checkout. It is killed when this JVM ends. */
    public Program start(Map<String, String> environment, List<String> arguments) {
        return Program.start(
                Stream.concat(Stream.of(path().toString()), arguments.stream()).toList(), environment, "KILL");
    }

    /** Runs it to its end. Its directory is {@code /}, so give full paths. */
    public Outcome run(Map<String, String> environment, List<String> arguments) {
        Program program = start(environment, arguments);
        return new Outcome(program.await(LIMIT), program.output());
    }
}
