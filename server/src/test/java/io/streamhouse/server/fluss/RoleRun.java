package io.streamhouse.server.fluss;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One role as a process, on loopback ports of its own. Its output is in {@code target/logs}. */
final class RoleRun {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final int port;
    final Path directory;
    private final String role;
    private final Map<String, String> environment;
    private @Nullable Process process;

    RoleRun(String role, Path directory, int port, Map<String, String> environment) {
        this.role = role;
        this.directory = directory;
        this.port = port;
        this.environment = environment;
    }

    void start() throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx320m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "io.streamhouse.server.cli.Main",
                "run",
                role,
                "--data",
                directory.toString(),
                "--port",
                Integer.toString(port));
        builder.environment().putAll(environment);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Path log = Files.createDirectories(Path.of("target", "logs")).resolve(directory.getFileName() + ".log");
        process = builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
    }

    boolean isReady() throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/health"))
                .build();
        assertThat(requireNonNull(process).isAlive())
                .as("%s runs", directory.getFileName())
                .isTrue();
        try {
            return HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() == 200;
        } catch (IOException notListening) {
            return false;
        }
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(
                                "sh",
                                "-c",
                                "kill -" + name + " " + requireNonNull(process).pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    int awaitExit() throws InterruptedException {
        assertThat(requireNonNull(process).waitFor(1, TimeUnit.MINUTES)).isTrue();
        return process.exitValue();
    }

    void kill() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
        }
    }
}
