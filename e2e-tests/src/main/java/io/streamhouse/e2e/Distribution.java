package io.streamhouse.e2e;

import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The built tarball, unpacked once for this JVM outside the checkout. */
public final class Distribution {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static @Nullable Path root;

    /** What a command printed and returned. */
    public record Outcome(int status, String out, String err) {}

    private Distribution() {}

    public static Path checkout() {
        return Path.of(System.getProperty("streamhouse.checkout", "")).toAbsolutePath();
    }

    private static synchronized Path root() {
        if (root == null) {
            // Never closed: it goes when this JVM does.
            Path directory = new TemporaryDirectory("streamhouse e2e-").path();
            Program.start(
                            List.of(
                                    "tar",
                                    "-xzf",
                                    tarball().toString(),
                                    "--strip-components=1",
                                    "-C",
                                    directory.toString()),
                            Map.of(),
                            "KILL")
                    .finish(LIMIT);
            root = directory;
        }
        return root;
    }

    private static Path tarball() {
        Path target = checkout().resolve("server/target");
        try (DirectoryStream<Path> tarballs = Files.newDirectoryStream(target, "streamhouse-*.tar.gz")) {
            Iterator<Path> found = tarballs.iterator();
            if (found.hasNext()) {
                return found.next();
            }
            throw new NoSuchFileException("streamhouse-*.tar.gz");
        } catch (IOException e) {
            throw new UncheckedIOException("There is no tarball in " + target + ". Build it with ./mvnw package.", e);
        }
    }

    /** A file or folder of the unpacked tarball. */
    public static Path file(String name) {
        return root().resolve(name);
    }

    /** The launcher's path, quoted for a shell. */
    public static String executable() {
        return "'" + root().resolve("bin/streamhouse") + "'";
    }

    private static List<String> command(List<String> arguments) {
        return Stream.concat(Stream.of(root().resolve("bin/streamhouse").toString()), arguments.stream())
                .toList();
    }

    /** Keeps the product away from the user's own data, history and demo. */
    private static Map<String, String> environment(Map<String, String> added) {
        Map<String, String> environment = new HashMap<>(Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "STREAMHOUSE_DATA", root().resolve("default-data").toString(),
                "STREAMHOUSE_CHECKOUT", checkout().toString(),
                "XDG_STATE_HOME", root().resolve("state").toString()));
        for (String name : List.of("STREAMHOUSE_JAVA_OPTS", "STREAMHOUSE_SERVERS_FROM")) {
            Optional.ofNullable(System.getenv(name)).ifPresent(value -> environment.put(name, value));
        }
        environment.putAll(added);
        return environment;
    }

    /** Starts {@code bin/streamhouse} and leaves it running. It is killed when this JVM ends. */
    public static Program spawn(Map<String, String> environment, List<String> arguments) {
        return Program.start(command(arguments), environment(environment), "KILL");
    }

    /** The same, appending all that it prints to one file, and writing its process id to another. */
    public static Program spawnLogged(Map<String, String> environment, List<String> arguments, Path log, Path pidFile) {
        String script = "echo $$ >\"$1\"; exec >>\"$2\" 2>&1; shift 2; exec \"$@\"";
        return Program.start(
                Stream.concat(
                                Stream.of("sh", "-c", script, "logged", pidFile.toString(), log.toString()),
                                command(arguments).stream())
                        .toList(),
                environment(environment),
                "KILL");
    }

    /** Runs {@code bin/streamhouse} to its end. */
    public static Outcome run(String input, List<String> arguments) {
        return execute(input, command(arguments));
    }

    /** Runs a line as a user would paste it into a shell. */
    public static Outcome paste(String line) {
        return execute("", List.of("sh", "-c", line));
    }

    private static Outcome execute(String input, List<String> command) {
        try (TemporaryDirectory directory = new TemporaryDirectory("streamhouse-command-")) {
            Path out = directory.path().resolve("out");
            Path err = directory.path().resolve("err");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(directory.path().toFile())
                    .redirectInput(Files.writeString(directory.path().resolve("in"), input)
                            .toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("STREAMHOUSE_"));
            builder.environment().putAll(environment(Map.of()));
            Process process = builder.start();
            try {
                if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                    throw new AssertionError("A command did not end: " + Files.readString(err));
                }
                return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("Could not run " + command.get(0), e);
        }
    }
}
