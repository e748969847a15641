package io.streamhouse.server.cli;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.Platform;
import io.streamhouse.server.config.Ports;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "start",
        sortOptions = false,
        header = "Run Streamhouse in the foreground, by default on loopback.",
        description =
                "Ctrl-C or SIGTERM stops it cleanly. Logs go to the data directory. The admin token is STREAMHOUSE_ADMIN_TOKEN if that is set, else in admin.token there.",
        footerHeading = "%nExamples:%n",
        footer = {"  streamhouse start", "  streamhouse start --data /srv/streamhouse --port 7500"})
final class StartCommand implements Callable<Integer> {
    private final Console console;

    @Mixin
    private final ProcessOptions options = new ProcessOptions();

    StartCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        int port = options.port();
        Path directory = options.directory(console);
        StopRequest stop = new StopRequest();
        console.note("Starting Streamhouse on " + directory);
        try (Platform platform = Platform.start(directory, port, options.config())) {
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
            printWelcome(platform, directory);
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

    private void printWelcome(Platform platform, Path directory) {
        String where = !options.namesDirectory() ? "" : " --data " + Console.quote(directory.toString());
        console.print("Streamhouse is ready at " + platform.publicUrl() + "\n  Console    "
                + ConsoleCommand.welcome(console, platform, where)
                + "\n  SQL shell  " + console.command() + " sql" + where
                + "\n  psql       psql -h " + platform.publicUrl().getHost() + " -p "
                + new Ports(platform.publicUrl().getPort()).postgres()
                + " -U admin default  (the password is the admin token)"
                + "\n  Status     " + console.command() + " status" + where
                + "\n  Logs       " + directory.resolve("logs"));
    }
}
