package io.streamhouse.server.cli;

import io.streamhouse.server.backup.Backup;
import io.streamhouse.server.backup.Manifest;
import io.streamhouse.server.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        sortOptions = false,
        header = "Write a stopped server's data directory and lake into one file.",
        description = "Give it the server's own --data and --config. The file has passwords and tokens in it.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  streamhouse backup monday.zip",
            "  streamhouse backup /backups/monday.zip --data /srv/streamhouse --config house.conf"
        })
final class BackupCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "FILE", description = "A new file.")
    private Path file = Path.of("");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The data directory, or a snapshot of it. Default: STREAMHOUSE_DATA, else ~/.streamhouse.")
    private @Nullable Path data;

    @Option(names = "--config", paramLabel = "FILE", description = "The server's configuration file.")
    private @Nullable Path config;

    BackupCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        try {
            Config settings = Config.load(config, console.environment());
            Manifest manifest =
                    Backup.write(DataDirectory.orDefault(data, console).path(), settings, file);
            console.print(Printable.of("Wrote " + Figures.count(manifest.files()) + " files to " + file + " ("
                    + Figures.bytes(Files.size(file)) + ")"));
            if (settings.secretKeyFile() != null
                    && !settings.secretKeyFile().toAbsolutePath().startsWith(manifest.directory())) {
                console.note("It lacks the secret key, " + settings.secretKeyFile() + ". Keep that too.");
            }
            return 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
