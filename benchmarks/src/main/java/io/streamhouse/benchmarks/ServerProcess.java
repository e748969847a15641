package io.streamhouse.benchmarks;

import io.streamhouse.sandbox.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What Linux says of a server that this JVM started. */
public record ServerProcess(ProcessHandle handle) {
    /** The Java process that has this directory among its arguments. */
    public static ServerProcess using(Path directory) {
        return ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().command().orElse("").endsWith("/java")
                        && process.info().commandLine().orElse("").contains(directory.toString()))
                .findAny()
                .map(ServerProcess::new)
                .orElseThrow(() -> new IllegalStateException("The server is not running"));
    }

    public String jcmd(String... words) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(), Long.toString(handle.pid())));
        command.addAll(List.of(words));
        return Program.start(command, Map.of(), "KILL").finish(Duration.ofMinutes(2));
    }

    public double cpuSeconds() {
        return handle.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** The kernel's high-water mark for the whole process, with RocksDB and DuckDB. */
    public double peakMib() {
        return statusMib("VmHWM:");
    }

    double residentMib() {
        return statusMib("VmRSS:");
    }

    private double statusMib(String name) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(handle.pid()), "status")).stream()
                    .filter(line -> line.startsWith(name))
                    .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                    .findAny()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
