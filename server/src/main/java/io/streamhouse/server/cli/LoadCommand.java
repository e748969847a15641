package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load",
        sortOptions = false,
        customSynopsis = "streamhouse load FILE --table NAME [--key COLUMNS] [OPTIONS]",
        header = "Load a CSV, TSV, JSON, JSON Lines or Parquet file into a table.",
        description =
                "Creates the table if need be, with types that fit every row. Either all rows are loaded or none. The options about the file's form are needed only when a message asks for one.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  streamhouse load people.csv --table app.people --key id",
            "  streamhouse load events.jsonl.gz --table app.events",
            "  streamhouse load prices.csv --table app.prices --date-order dmy --type zip=VARCHAR"
        })
final class LoadCommand implements Callable<Integer> {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Console console;
    private final AtomicLong sentBytes = new AtomicLong();
    private volatile boolean sent;

    private final List<OptionSpec> fileOptions = new ArrayList<>();

    @Parameters(paramLabel = "FILE", description = "The file, which may be gzipped; - is standard input.")
    private String file = "";

    @Option(names = "--table", required = true, paramLabel = "NAME", description = "The table, as schema.table.")
    private String table = "";

    @Mixin
    private final ServerOptions server = new ServerOptions();

    LoadCommand(Console console) {
        this.console = console;
    }

    /** Declares the options that the server reads, which go to it as they were typed. */
    @Spec
    void declareFileOptions(CommandSpec spec) {
        add(spec, "key", "COLUMNS", "The primary key of a new table, with commas between.");
        add(spec, "insert", "", "Fail if a row's key is in the table, instead of replacing that row.");
        add(spec, "last-wins", "", "Of the file's rows with one key, keep the last instead of failing.");
        add(spec, "type", "COLUMN=TYPE", "The type of a column of a new table. May be repeated.");
        add(spec, "with", "OPTION=VALUE", "An option of a new table, as in CREATE TABLE. May be repeated.");
        add(spec, "ignore", "COLUMNS", "Columns of the file to leave out.");
        add(spec, "format", "FORMAT", "csv, tsv, json, jsonl or parquet.");
        add(spec, "encoding", "NAME", "Such as utf-8, windows-1250 or shift_jis.");
        add(spec, "delimiter", "CHARACTER", "Between fields: one character, or tab.");
        add(spec, "decimal", "MARK", "point (1,234.5) or comma (1.234,5).");
        add(spec, "date-order", "ORDER", "dmy, mdy or ymd.");
        add(spec, "null", "TEXT", "Text that stands for NULL. May be repeated.");
        add(spec, "header-line", "N", "The line of the column names; 0 if there is none.");
        add(spec, "skip-first", "N", "Rows to leave out below the header.");
        add(spec, "skip-last", "N", "Rows to leave out at the end.");
        add(spec, "short-rows", "", "Take the fields that a row lacks as NULL.");
        add(spec, "no-quotes", "", "Take double quotes as ordinary characters.");
        add(spec, "keep-names", "", "Keep the capitals and spaces of a header.");
    }

    private void add(CommandSpec spec, String name, String label, String description) {
        OptionSpec.Builder option = OptionSpec.builder("--" + name).description(description);
        if (label.isEmpty()) {
            option.type(boolean.class);
        } else {
            option.paramLabel(label).type(String[].class);
        }
        OptionSpec built = option.build();
        fileOptions.add(built);
        spec.addOption(built);
    }

    @Override
    public Integer call() throws IOException {
        boolean piped = file.equals("-");
        try (InputStream input = piped ? console.in() : open()) {
            long size = piped || !Files.isRegularFile(Path.of(file)) ? -1 : Files.size(Path.of(file));
            ServerClient client = server.connect(console);
            String path = "/v1/load?" + query();
            // A refusal that comes in the middle of an upload cannot be read, so ask before sending.
            client.post(
                    path + "&check=" + Math.max(0, size),
                    UUID.randomUUID().toString(),
                    0,
                    output -> {},
                    connection -> true);
            String id = UUID.randomUUID().toString();
            long started = System.nanoTime();
            JsonNode report;
            ProgressBar bar = new ProgressBar(console, () -> progress(client, id, size));
            try (bar) {
                report = client.post(
                        path,
                        id,
                        size,
                        output -> send(input, output),
                        connection -> Json.MAPPER.readTree(connection.getInputStream()));
            }
            print(report, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started));
        }
        return 0;
    }

    private InputStream open() {
        Path path = Path.of(file);
        String cause = Files.isDirectory(path)
                ? "it is a directory"
                : Files.exists(path) ? "check its permissions" : "there is no such file";
        try {
            return new java.io.FileInputStream(path.toFile());
        } catch (IOException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Could not read " + (file.contains("://") ? "the URL" : file) + ": " + cause,
                    "Give a file on this machine, or - for standard input.",
                    e);
        }
    }

    private String query() {
        StringJoiner query = new StringJoiner("&");
        query.add("table=" + URLEncoder.encode(table, UTF_8));
        query.add("file-name=" + URLEncoder.encode(String.valueOf(Path.of(file).getFileName()), UTF_8));
        for (OptionSpec option : fileOptions) {
            String name = option.longestName().substring("--".length());
            option.stringValues().forEach(value -> query.add(name + "=" + URLEncoder.encode(value, UTF_8)));
        }
        return query.toString();
    }

    private void send(InputStream input, OutputStream output) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int read = read(input, buffer); read >= 0; read = read(input, buffer)) {
            output.write(buffer, 0, read);
            sentBytes.addAndGet(read);
        }
        sent = true;
    }

    /** Unchecked, so that a bad disk is not reported as a broken connection. */
    private static int read(InputStream input, byte[] buffer) {
        try {
            return input.read(buffer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String progress(ServerClient client, String id, long size) {
        long bytes = sentBytes.get();
        if (!sent) {
            return size <= 0
                    ? "sent " + Figures.bytes(bytes)
                    : ProgressBar.of((int) (100 * bytes / size), "sending " + Figures.bytes(size));
        }
        return client.peek("/v1/loads/" + id)
                .map(status -> ProgressBar.of(
                        status.path("percent").asInt(), status.path("phase").asText()))
                .orElse(ProgressBar.of(100, "waiting for the server"));
    }

    private void print(JsonNode report, long millis) {
        report.path("notes").forEach(note -> console.note("Note: " + note.asText()));
        if (report.path("created").asBoolean()) {
            StringJoiner columns = new StringJoiner(", ");
            report.path("columns")
                    .forEach(column -> columns.add(column.path("name").asText() + " "
                            + column.path("type").asText()));
            StringJoiner key = new StringJoiner(", ", ", PRIMARY KEY (", ")").setEmptyValue("");
            report.path("key").forEach(column -> key.add(column.asText()));
            console.print(Printable.of("Created " + table + " (" + columns + key + ")"));
        }
        console.print(Printable.of("Loaded " + Figures.rows(report.path("rows").asLong()) + " into " + table + " in "
                + Figures.millis(millis)));
    }
}
