package io.streamhouse.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A directory that is removed on {@link #close}, or soon after this JVM ends in any way. */
public final class TemporaryDirectory implements AutoCloseable {
    // The pause lets servers that are tied to the same JVM end first.
    private static final String REMOVER = """
            trap 'rm -rf -- "$1"; exit' USR1
            trap 'sleep 2; rm -rf -- "$1" || { sleep 10; rm -rf -- "$1"; }; exit' USR2
            trap '' HUP TERM
            echo ready
            exec >/dev/null 2>&1
            while :; do sleep 1 & wait $!; done
            """;
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private final Path path;
    private final Program remover;

    public TemporaryDirectory(String prefix) {
        try {
            path = Files.createTempDirectory(prefix).toAbsolutePath();
        } catch (IOException e) {
            throw new SandboxException("Could not make a temporary directory: " + e.getMessage(), e);
        }
        Program started = Program.start(List.of("sh", "-c", REMOVER, "remover", path.toString()), Map.of(), "USR2");
        started.awaitReady(() -> started.output().contains("ready"), LIMIT);
        remover = started;
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        remover.signal("USR1");
        remover.await(LIMIT);
    }
}
