package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.config.Ports;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "flink-sql",
        sortOptions = false,
        header = "Open Flink's own SQL client on the server's tables.",
        description = "It talks to the server's SQL gateway, and starts in the catalog streamhouse, in batch mode.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  streamhouse flink-sql",
            "  streamhouse flink-sql --streaming",
            "  streamhouse flink-sql -f report.sql"
        })
final class FlinkSqlCommand implements Callable<Integer> {
    private static final String CLIENT_JAR = "../flink/client/flink-sql-client.jar";
    private static final Pattern FAILURE =
            Pattern.compile("(^|^Flink SQL> |\\e\\[[\\d;]*m)\\[ERROR] Could not execute SQL statement");
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");

    private final Console console;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Run a script, and stop at its first error.")
    private @Nullable Path script;

    @Option(names = "--streaming", description = "Start in streaming mode.")
    private boolean streaming;

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "Set one of Flink's options for the session.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Mixin
    private final ServerOptions server = new ServerOptions();

    FlinkSqlCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (script != null && (!Files.isReadable(script) || Files.isDirectory(script))) {
            throw new StreamhouseException(ErrorCode.INVALID_FILE, script + " cannot be read", "Check the path.");
        }
        ServerClient client = server.connect(console);
        // Flink's client would answer a server that is not there with a stack trace.
        client.rows("SELECT 1");
        Path state = Files.createDirectories(
                console.stateDirectory().resolve("flink").toAbsolutePath());
        if (!Files.exists(state.resolve("config.yaml"))) {
            Files.writeString(
                    state.resolve("config.yaml"), "# Flink's options for the sessions of streamhouse flink-sql.\n");
        }
        if (script == null) {
            return run(client.url(), state, null);
        }
        // The client cannot open a path that would need escaping in a URI, such as one with a space.
        Path copy = Files.createTempFile(state, "script", ".sql");
        try {
            return run(client.url(), state, Files.write(copy, Files.readAllBytes(script)));
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private int run(URI url, Path state, @Nullable Path copy) throws IOException, InterruptedException {
        List<String> command = command(url, state);
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().put("FLINK_CONF_DIR", state.toString());
        builder.environment().put("CLASSPATH", classPath());
        if (copy != null) {
            command.addAll(List.of("--file", copy.getFileName().toString()));
            builder.command(command).directory(state.toFile()).redirectOutput(ProcessBuilder.Redirect.PIPE);
        }
        Process process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        boolean failed = script != null && relay(process);
        return process.waitFor() != 0 || failed ? 1 : 0;
    }

    private List<String> command(URI url, Path state) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dfile.encoding=UTF-8",
                "-Dorg.jline.terminal.dumb=true",
                "--enable-native-access=ALL-UNNAMED",
                "org.apache.flink.table.client.SqlClient",
                "gateway",
                "--endpoint",
                url.getHost() + ":" + new Ports(server.firstPort(console, url)).gateway(),
                "--history",
                state.resolve("history").toString()));
        Map<String, String> all = new LinkedHashMap<>();
        if (streaming) {
            all.put("execution.runtime-mode", "streaming");
        } else if (script != null) {
            // Otherwise the script would go on, and succeed, as soon as an INSERT's job is submitted.
            all.put("table.dml-sync", "true");
        }
        if (script != null || !console.isTerminal(1)) {
            all.put("sql-client.execution.result-mode", "tableau");
        }
        all.putAll(settings);
        all.forEach((key, value) -> command.add("-D" + key + "=" + value));
        return command;
    }

    /** The client holds another version of JLine than the server's shell uses. */
    private static String classPath() {
        List<Path> libraries = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(Path::of)
                .filter(jar -> !jar.getFileName().toString().startsWith("jline-"))
                .toList();
        return Stream.concat(
                        Stream.of(libraries.get(0).resolveSibling(CLIENT_JAR).normalize()), libraries.stream())
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Returns whether a statement failed. The client leaves that out of its exit status, and may print it in the middle of a line. */
    private boolean relay(Process process) throws IOException {
        boolean failed = false;
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                failed |= FAILURE.matcher(line).find();
                console.print(
                        console.isTerminal(1) ? line : COLOUR.matcher(line).replaceAll(""));
            }
        }
        return failed;
    }
}
