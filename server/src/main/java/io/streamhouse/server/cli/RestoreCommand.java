package io.streamhouse.server.cli;

import io.streamhouse.server.backup.BackupFile;
import io.streamhouse.server.backup.Manifest;
import io.streamhouse.server.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        sortOptions = false,
        header = "Put a backup's files back where they were.",
        description = "Those places must be empty. Then start the server: its sources catch up, or are copied again.",
        footerHeading = "%nExamples:%n",
        footer = {"  streamhouse restore monday.zip --check", "  streamhouse restore monday.zip --data /srv/streamhouse"
        })
final class RestoreCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "FILE", description = "A file that streamhouse backup wrote.")
    private Path file = Path.of("");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The path that the data directory had. Default: STREAMHOUSE_DATA, else ~/.streamhouse.")
    private @Nullable Path data;

    @Option(names = "--config", paramLabel = "FILE", description = "A configuration file, for the s3 settings.")
    private @Nullable Path config;

    @Option(names = "--check", description = "Only read the whole backup, and list the places that it would write to.")
    private boolean check;

    RestoreCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        try (BackupFile restore = BackupFile.open(file)) {
            Manifest manifest = restore.manifest();
            String what = Figures.count(manifest.files()) + " files (" + Figures.bytes(manifest.bytes()) + ") as of "
                    + manifest.created();
            if (check) {
                restore.check();
                console.print(Printable.of("The backup is whole: " + what + ", for"));
                Stream.concat(Stream.of(manifest.directory()), manifest.folders().stream())
                        .forEach(place -> console.print(Printable.of("  " + place)));
            } else {
                restore.into(
                        DataDirectory.orDefault(data, console).path(),
                        Config.load(config, console.environment()).s3());
                console.print(Printable.of("Restored " + what + " to " + manifest.directory()));
            }
            return 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
