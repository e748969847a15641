package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.SeaweedFs;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The packaged product in a process of its own, with a temporary data directory and free ports. A request fails with
 * {@link Refusal} if the server refuses it, and with {@link UncheckedIOException} if the server is away.
 */
public final class Streamhouse implements AutoCloseable {
    private static final int PORTS = 20;
    private static final Duration START_LIMIT = Duration.ofMinutes(4);
    private static final Duration REQUEST_LIMIT = Duration.ofSeconds(Long.getLong("streamhouse.request.seconds", 300));

    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-e2e-");
    private final int port = Ports.freeRange(PORTS);
    private final Map<String, String> environment;
    private final Path data;
    private final List<String> arguments;
    private volatile Program process;
    private volatile String token = "";

    private Streamhouse(Map<String, String> environment, List<String> options, @Nullable Path data) {
        this.data = data != null ? data : directory.path().resolve("data");
        this.environment = environment;
        this.arguments = Stream.concat(
                        Stream.of("start", "--data", dataDirectory().toString(), "--port", Integer.toString(port)),
                        options.stream())
                .toList();
        this.process = Distribution.spawn(environment, arguments);
    }

    /** Runs {@code streamhouse start} with these further options, and returns when it is healthy. */
    public static Streamhouse start(String... options) {
        return start(Map.of(), options);
    }

    /** With its warehouse in that S3. */
    public static Streamhouse startOn(SeaweedFs s3) {
        return start(Map.of(
                "STREAMHOUSE_WAREHOUSE",
                "s3://" + SeaweedFs.BUCKET + "/house",
                "STREAMHOUSE_S3_ENDPOINT",
                s3.endpoint(),
                "STREAMHOUSE_S3_REGION",
                SeaweedFs.REGION,
                "STREAMHOUSE_S3_ACCESS_KEY",
                s3.accessKey(),
                "STREAMHOUSE_S3_SECRET_KEY",
                s3.secretKey(),
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    }

    public static Streamhouse start(Map<String, String> environment, String... options) {
        return started(new Streamhouse(environment, List.of(options), null));
    }

    /** On a data directory that the caller removes. */
    public static Streamhouse startAt(Path data) {
        return started(new Streamhouse(Map.of(), List.of(), data));
    }

    private static Streamhouse started(Streamhouse streamhouse) {
        try {
            streamhouse.awaitHealthy();
            return streamhouse;
        } catch (RuntimeException e) {
            streamhouse.close();
            throw e;
        }
    }

    private void awaitHealthy() {
        process.awaitReady(() -> process.output().contains("is ready") && isHealthy(), START_LIMIT);
        try {
            String given = environment.get("STREAMHOUSE_ADMIN_TOKEN");
            token = given != null
                    ? given
                    : Files.readString(dataDirectory().resolve("admin.token")).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean isHealthy() {
        try {
            return send(HttpRequest.newBuilder(url().resolve("/v1/health"))).statusCode() == 200;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    /** {@code kill -9}. Returns when the process is gone. */
    public void kill() {
        process.close();
    }

    /** Runs the action while no thread of the process does. */
    public void whileFrozen(Runnable action) {
        long id = ProcessHandle.current()
                .descendants()
                .filter(each -> each.info().command().orElse("").endsWith("/java")
                        && each.info().commandLine().orElse("").contains(" --port " + port))
                .findAny()
                .orElseThrow()
                .pid();
        process.signal("STOP");
        try {
            Await.until("the process is frozen", () -> isFrozen(id));
            action.run();
        } finally {
            process.signal("CONT");
        }
    }

    private static boolean isFrozen(long processId) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + processId + "/task"))) {
            for (Path thread : threads.toList()) {
                if (!Files.readString(thread.resolve("status")).contains("State:\tT")) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGTERM and returns the exit status. */
    public int stop() {
        process.signal("TERM");
        return process.await(START_LIMIT);
    }

    /** Kills the process if it runs, and starts another on the same data and ports. */
    public void restart() {
        kill();
        process = Distribution.spawn(environment, arguments);
        awaitHealthy();
    }

    public boolean isRunning() {
        return process.isAlive();
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public String token() {
        return token;
    }

    public Path dataDirectory() {
        return data;
    }

    /** What the latest process has printed. */
    public String console() {
        return process.output();
    }

    public Reply sql(String statement) {
        return sql(statement, Map.of());
    }

    public Reply sql(String statement, Map<String, String> settings) {
        return sql(token, statement, settings);
    }

    /** As the user who has that token. */
    public Reply sqlAs(String usersToken, String statement) {
        return sql(usersToken, statement, Map.of());
    }

    private Reply sql(String bearer, String statement, Map<String, String> settings) {
        return new SqlClient(url(), bearer, REQUEST_LIMIT).sql(statement, settings);
    }

    /** The error for a statement that must fail. */
    public Refusal refusal(String statement) {
        Reply reply;
        try {
            reply = sql(statement);
        } catch (Refusal refusal) {
            return refusal;
        }
        throw new AssertionError("The statement should have been refused, but gave " + reply.json());
    }

    /** Creates a source and waits for its first copy. Each option is written as in {@code WITH}: {@code warm = '1s'}. */
    public Reply replicate(String source, String databaseUrl, String... options) {
        sql("CREATE SOURCE " + source + " FROM POSTGRES '" + databaseUrl + "'"
                + (options.length == 0 ? "" : " WITH (" + String.join(", ", options) + ")"));
        return sql("SYNC " + source);
    }

    /** A request to a path, with the admin token, for {@link #send}. */
    public HttpRequest.Builder authorized(String path) {
        return HttpRequest.newBuilder(url().resolve(path)).header("Authorization", "Bearer " + token);
    }

    public HttpResponse<String> send(HttpRequest.Builder request) {
        return new SqlClient(url(), token, REQUEST_LIMIT).send(request);
    }

    /** Runs a client command, such as {@code status}, against this server. */
    public Distribution.Outcome command(String... words) {
        return Distribution.run(
                "",
                Stream.concat(
                                Stream.of(words),
                                Stream.of("--data", dataDirectory().toString()))
                        .toList());
    }

    /** The text of every log file. */
    public String logs() {
        Path logs = dataDirectory().resolve("logs");
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.isDirectory(logs) ? Files.list(logs) : Stream.empty()) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                text.append(new String(Files.readAllBytes(file), UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Kills the process and removes its data. Its logs are kept in {@code e2e-tests/target/logs}. */
    @Override
    public void close() {
        try (directory) {
            kill();
            Path kept = Files.createDirectories(Distribution.checkout().resolve("e2e-tests/target/logs"));
            Files.writeString(kept.resolve(port + ".log"), console() + logs());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
