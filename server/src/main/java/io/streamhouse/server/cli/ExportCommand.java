package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.config.ScriptText;
import io.streamhouse.sql.syntax.Script;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        sortOptions = false,
        customSynopsis = "streamhouse export FILE (-e SQL | -f SCRIPT) [OPTIONS]",
        header = "Write the result of a query to a Parquet or CSV file.",
        description =
                "The file appears, or replaces one of its name, only once it is whole. Statements before the last, such as SET, are run first.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  streamhouse export training.parquet -f training-set.sql",
            "  streamhouse export orders.csv -e \"SELECT * FROM shop.orders\""
        })
final class ExportCommand implements Callable<Integer> {
    enum Format {
        PARQUET,
        CSV
    }

    private final Console console;

    @Parameters(paramLabel = "FILE", description = "Where to write, on this machine.")
    private Path file = Path.of("");

    @Option(
            names = {"-e", "--execute"},
            paramLabel = "SQL",
            description = "The query.")
    private @Nullable String statements;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "SCRIPT",
            description = "A script that ends in the query.")
    private @Nullable Path script;

    @Option(names = "--format", paramLabel = "FORMAT", description = "parquet or csv. Default: by the name of FILE.")
    private @Nullable Format format;

    @Option(
            names = "--raw",
            description = "In CSV, do not put an apostrophe before text that a spreadsheet would run as a formula.")
    private boolean raw;

    @Mixin
    private final ServerOptions server = new ServerOptions();

    ExportCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if ((statements == null) == (script == null)) {
            throw invalid("An export needs one query", "Give it after -e, or a file with it after -f.");
        }
        Format chosen = format != null ? format : formatByName();
        List<String> all = Script.split(statements != null ? statements : ScriptText.read(requireNonNull(script)));
        if (all.isEmpty()) {
            throw invalid("There is no query to export", "Give one, such as SELECT * FROM shop.orders.");
        }
        // Through a link, the file that it points to is replaced. A device or a pipe cannot be replaced whole.
        Path target = Files.isRegularFile(file) ? file.toRealPath() : file.toAbsolutePath();
        Path directory = target.getParent();
        if (directory == null
                || !Files.isDirectory(directory)
                || !Files.isWritable(directory)
                || (Files.exists(target) && !Files.isRegularFile(target))) {
            throw invalid(
                    "Cannot write a file at " + file,
                    "Name a file in a directory that exists and that you may write to.");
        }
        ServerClient client = server.connect(console);
        long started = System.nanoTime();
        Path partial = directory.resolve(".export-" + UUID.randomUUID() + ".partial");
        partial.toFile().deleteOnExit();
        long rows;
        ProgressBar bar = new ProgressBar(
                console,
                () -> "exporting: " + Figures.bytes(partial.toFile().length()) + " after "
                        + Figures.millis(millisSince(started)));
        try (bar;
                FileChannel channel =
                        FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            if (Files.exists(target)) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
            }
            all.subList(0, all.size() - 1).forEach(client::rows);
            String query = all.get(all.size() - 1);
            rows = chosen == Format.PARQUET
                    ? client.export(query, Channels.newOutputStream(channel))
                    : writeCsv(client, query, channel);
            channel.force(true);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Files.deleteIfExists(partial);
        }
        console.print(Printable.of("Wrote " + Figures.rows(rows) + " to " + file + " ("
                + Figures.bytes(Files.size(target)) + ") in " + Figures.millis(millisSince(started))));
        return 0;
    }

    private long writeCsv(ServerClient client, String query, FileChannel channel) {
        Writer text = new BufferedWriter(new OutputStreamWriter(Channels.newOutputStream(channel), UTF_8));
        Console output = new Console(console.in(), text, console.err(), console.environment(), "");
        long rows = client.execute(query, new CsvFormat(output, !raw)).rows();
        if (rows < 0) {
            throw invalid("The last statement gave no result to export", "End with a query.");
        }
        output.flush();
        return rows;
    }

    private Format formatByName() {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return Stream.of(Format.values())
                .filter(each -> name.endsWith("." + each.name().toLowerCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> invalid(
                        "The file's name does not end in .parquet or .csv", "Add --format parquet or --format csv."));
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }
}
