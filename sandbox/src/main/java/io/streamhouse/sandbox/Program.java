package io.streamhouse.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A running program that ends when this JVM does, even after {@code kill -9}. */
public final class Program implements AutoCloseable {
    // The shell holds the far end of a pipe from this JVM. A line on it names a signal; its end means that we are gone.
    private static final String TETHER = """
            last_signal=$1; shift
            exec 3<&0
            "$@" </dev/null 3<&- &
            program=$!
            (
              trap '' HUP INT TERM
              while read -r signal; do kill -s "$signal" "$program"; done
              kill -s "$last_signal" "$program"
            ) <&3 >/dev/null 2>&1 &
            watcher=$!
            wait "$program" 2>/dev/null
            status=$?
            kill -s KILL "$watcher" 2>/dev/null
            exit "$status"
            """;
    private static final int KEPT_OUTPUT_BYTES = 4 << 20;
    private static final Duration STOP_LIMIT = Duration.ofSeconds(60);

    private final String name;
    private final String lastSignal;
    private final Process process;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final Thread reader;

    private Program(String name, String lastSignal, Process process) {
        this.name = name;
        this.lastSignal = lastSignal;
        this.process = process;
        this.reader = new Thread(this::readOutput, "output of " + name);
        reader.setDaemon(true);
    }

    /** Starts a program of this machine as this user. {@link #close} and the end of the JVM send it {@code lastSignal}. */
    public static Program start(List<String> command, Map<String, String> environment, String lastSignal) {
        return start(List.of(), command.get(0), command, environment, lastSignal);
    }

    static Program start(
            List<String> prefix,
            String name,
            List<String> command,
            Map<String, String> environment,
            String lastSignal) {
        List<String> line = new ArrayList<>();
        // A session of its own keeps Ctrl-C from stopping a server before its clients.
        onPath("setsid").ifPresent(setsid -> line.add(setsid.toString()));
        line.addAll(prefix);
        line.addAll(List.of("sh", "-c", TETHER, "tether", lastSignal));
        line.addAll(command);
        ProcessBuilder builder =
                new ProcessBuilder(line).directory(new File("/")).redirectErrorStream(true);
        builder.environment().keySet().removeIf(key -> key.startsWith("PG") || key.startsWith("STREAMHOUSE_"));
        builder.environment().putAll(environment);
        try {
            Program program = new Program(name, lastSignal, builder.start());
            program.reader.start();
            return program;
        } catch (IOException e) {
            throw new SandboxException("Could not start " + name + ": " + e.getMessage(), e);
        }
    }

    static List<Path> path() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory).toAbsolutePath())
                .toList();
    }

    static Optional<Path> onPath(String program) {
        return path().stream()
                .map(directory -> directory.resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private void readOutput() {
        byte[] buffer = new byte[8192];
        try (InputStream input = process.getInputStream()) {
            for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
                keep(buffer, count);
            }
        } catch (IOException e) {
            byte[] note = ("(output cut short: " + e.getMessage() + ")").getBytes(UTF_8);
            keep(note, note.length);
        }
    }

    private synchronized void keep(byte[] bytes, int count) {
        if (output.size() + count > KEPT_OUTPUT_BYTES) {
            byte[] all = output.toByteArray();
            output.reset();
            output.write(all, all.length / 2, all.length - all.length / 2);
        }
        output.write(bytes, 0, count);
    }

    /** Standard output and error so far; of a very long one, the last megabytes. */
    public synchronized String output() {
        return output.toString(UTF_8);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Sends a signal by its name, such as {@code TERM} or {@code KILL}. Returns false if the program has ended. */
    public boolean signal(String signal) {
        try {
            OutputStream tether = process.getOutputStream();
            tether.write((signal + "\n").getBytes(UTF_8));
            tether.flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Waits for the end and returns the exit status. Past the limit, kills the program and fails. */
    public int await(Duration limit) {
        try {
            if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                signal("KILL");
                throw failure("did not end within " + limit.toSeconds() + " s");
            }
            reader.join(5_000);
            return process.exitValue();
        } catch (InterruptedException e) {
            signal(lastSignal);
            Thread.currentThread().interrupt();
            throw new SandboxException("Interrupted while waiting for " + name, e);
        }
    }

    /** Waits for the end and returns the output; fails unless the exit status is 0. */
    public String finish(Duration limit) {
        int status = await(limit);
        if (status != 0) {
            throw failure("ended with status " + status);
        }
        return output();
    }

    /** Waits until a condition holds; fails if the program ends first. */
    public void awaitReady(BooleanSupplier ready, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        try {
            while (!ready.getAsBoolean()) {
                if (process.waitFor(25, TimeUnit.MILLISECONDS)) {
                    throw failure("ended with status " + await(limit) + " before it was ready");
                }
                if (System.nanoTime() - deadline > 0) {
                    throw failure("was not ready within " + limit.toSeconds() + " s");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("Interrupted while waiting for " + name, e);
        }
    }

    private SandboxException failure(String what) {
        List<String> lines = output().lines().filter(line -> !line.isBlank()).toList();
        return new SandboxException(name + " " + what + ": "
                + String.join(" | ", lines.subList(Math.max(0, lines.size() - 8), lines.size())));
    }

    @Override
    public void close() {
        if (signal(lastSignal)) {
            await(STOP_LIMIT);
        }
    }
}
