package io.streamhouse.server.runtime.fluss;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.server.runtime.Conditions;
import io.streamhouse.server.runtime.Logging;
import io.streamhouse.server.runtime.TemporaryFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Fluss in a JVM of its own, which a test can kill. It ends by itself when the test's JVM does. */
final class RuntimeProcess implements AutoCloseable {
    private final Process process;
    private final Path console;

    private RuntimeProcess(Process process, Path console) {
        this.process = process;
        this.console = console;
    }

    /** No file that it writes can grow past the limit, which is a number of 512-byte blocks or "unlimited". */
    static RuntimeProcess start(Path directory, int firstPort, String fileSizeLimit) throws Exception {
        Path console = directory.resolve("console");
        Process process = new ProcessBuilder(
                        "sh",
                        "-c",
                        "ulimit -f \"$0\" && exec \"$@\"",
                        fileSizeLimit,
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx768m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        RuntimeProcess.class.getName(),
                        directory.toString(),
                        Integer.toString(firstPort))
                .redirectErrorStream(true)
                .redirectOutput(console.toFile())
                .start();
        RuntimeProcess started = new RuntimeProcess(process, console);
        Conditions.await(
                "Fluss has started",
                () -> !process.isAlive() || started.console().contains("ready"));
        assertThat(started.console()).isEqualTo("ready\n");
        return started;
    }

    String console() throws IOException {
        return Files.readString(console);
    }

    int awaitExit() throws Exception {
        Conditions.await("the process has ended", () -> !process.isAlive());
        return process.exitValue();
    }

    /** With SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] arguments) throws IOException {
        Path directory = Path.of(arguments[0]);
        TemporaryFiles.keepIn(directory.resolve("tmp"));
        Logging.toDirectory(directory.resolve("logs"));
        java.util.logging.Logger.getLogger("library").warning("through java.util.logging");
        // The JDK prints this for the thread, with none of our code on the stack.
        Thread noisy = new Thread(() -> {
            throw new IllegalStateException("printed by a library");
        });
        noisy.start();
        EmbeddedFluss.start(directory.resolve("fluss"), Integer.parseInt(arguments[1]), Duration.ofMillis(500));
        System.out.println("ready");
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }
}
