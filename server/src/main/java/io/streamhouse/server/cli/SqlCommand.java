package io.streamhouse.server.cli;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.config.ScriptText;
import io.streamhouse.sql.syntax.Language;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "sql",
        sortOptions = false,
        header = "Run SQL: a shell, or one script.",
        description =
                "Without -e or -f, opens a shell on a terminal and reads standard input otherwise. A script stops at its first error, with exit status 1.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  streamhouse sql",
            "  streamhouse sql -e \"CREATE SOURCE shop FROM POSTGRES 'postgresql://me:password@host/shop'\"",
            "  streamhouse sql -e \"SYNC shop; SELECT count(*) FROM shop.orders\"",
            "  streamhouse sql -f report.sql --format csv > report.csv"
        })
final class SqlCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        CSV,
        JSON
    }

    private final Console console;

    @Option(
            names = {"-e", "--execute"},
            paramLabel = "SQL",
            description = "Statements, with semicolons between them.")
    private @Nullable String statements;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "A script in UTF-8 or UTF-16; - is standard input.")
    private @Nullable Path file;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default), csv or json.")
    private Format format = Format.TABLE;

    @Option(
            names = "--raw",
            description = "In CSV, do not put an apostrophe before text that a spreadsheet would run as a formula.")
    private boolean raw;

    @Option(names = "--kql", description = "The text is one query in KQL.")
    private boolean kql;

    @Option(
            names = "--promql",
            paramLabel = "TABLE",
            description = "The text is one query in PromQL, over that metrics table.")
    private @Nullable String metrics;

    @Mixin
    private final ServerOptions server = new ServerOptions();

    SqlCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if (statements != null && file != null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, "-e and -f cannot go together", "Give one of them.");
        }
        if (kql && metrics != null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, "--kql and --promql cannot go together", "Give one of them.");
        }
        Language language = metrics != null ? Language.promql(metrics) : kql ? Language.KQL : Language.SQL;
        if (statements == null && file == null && console.isTerminal(0)) {
            ServerClient client = server.connect(console);
            new Shell(console, client, new StatementRunner(console, client, this::newFormat, true), language).run();
            return 0;
        }
        String script = language.statement(script());
        StatementRunner runner = new StatementRunner(console, server.connect(console), this::newFormat, false);
        Thread canceller = new Thread(runner::cancel, "cancel at exit");
        Runtime.getRuntime().addShutdownHook(canceller);
        runner.run(script);
        return 0;
    }

    private String script() throws IOException {
        if (statements != null) {
            return statements;
        }
        return file == null || file.toString().equals("-")
                ? ScriptText.read(console.in(), "Standard input")
                : ScriptText.read(file);
    }

    private RowSink newFormat() {
        return switch (format) {
            case TABLE -> new TableFormat(line -> console.write(line + "\n"));
            case CSV -> new CsvFormat(console, !raw);
            case JSON -> new JsonFormat(console);
        };
    }
}
