package io.streamhouse.server.cli;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.Platform;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "start",
        sortOptions = false,
        header = "Run Streamhouse in the foreground, by default on loopback.",
        description =
                "Ctrl-C or SIGTERM stops it cleanly. Logs go to the data directory. The admin token is STREAMHOUSE_ADMIN_TOKEN if that is set, else in admin.token there.",
        footerHeading = "%nExamples:%n",
        footer = {"  streamhouse start", "  streamhouse start --data /srv/streamhouse --port 7500"})
final class StartCommand implements Callable<Integer> {
    static final int PORTS = 20;
    private static final int HIGHEST_PORT = 0x10000 - PORTS;

    private final Console console;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where everything is kept. Default: STREAMHOUSE_DATA, else ~/.streamhouse.")
    private @Nullable Path data;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The HTTP port; the 19 after it are used too. Default: ${DEFAULT-VALUE}.")
    private int port = ServerOptions.DEFAULT_PORT;

    @Option(names = "--config", paramLabel = "FILE", description = "A configuration file.")
    private @Nullable Path config;

    StartCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        if (port < 1 || port > HIGHEST_PORT) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "--port " + port + " is not between 1 and " + HIGHEST_PORT,
                    "Give the first of " + PORTS + " free ports, such as " + ServerOptions.DEFAULT_PORT + ".");
        }
        Path directory = DataDirectory.orDefault(data, console).path();
        StopRequest stop = new StopRequest();
        console.note("Starting Streamhouse on " + directory);
        try (Platform platform = Platform.start(directory, port, config)) {
            FutureTask<Boolean> stopped = new FutureTask<>(() -> {
                try {
                    platform.awaitStop();
                    return true;
                } finally {
                    stop.request();
                }
            });
            new Thread(stopped, "await stop").start();
            stop.startListening();
            printWelcome(platform.publicUrl(), directory);
            stop.await();
            console.note("Stopping");
            finish(platform, stopped);
        }
        console.note("Stopped");
        return 0;
    }

    /** Throws the failure that stopped the platform, if one did. */
    private static void finish(Platform platform, Future<?> stopped) throws Exception {
        platform.close();
        try {
            stopped.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof StreamhouseException known ? known : e;
        }
    }

    private void printWelcome(URI url, Path directory) {
        String where = data == null ? "" : " --data " + Console.quote(directory.toString());
        console.print("Streamhouse is ready at " + url
                + "\n  SQL shell  " + console.command() + " sql" + where
                + "\n  Status     " + console.command() + " status" + where
                + "\n  Logs       " + directory.resolve("logs"));
    }
}
