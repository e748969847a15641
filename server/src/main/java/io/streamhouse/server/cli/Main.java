package io.streamhouse.server.cli;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sandbox.SandboxException;
import io.streamhouse.sql.syntax.Script;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code streamhouse} command. */
@Command(
        name = "streamhouse",
        description = "Turns a live database into fresh, exact tables that you can query, and into an open lake.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  streamhouse demo",
            "  streamhouse start",
            "  streamhouse sql -e \"SELECT count(*) FROM shop.orders\"",
            "  streamhouse sql --help"
        })
public final class Main {
    private static final int FAILED = 1;
    private static final int WRONG_USAGE = 2;
    private static final int READER_GONE = 141;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(Console.system(), arguments));
    }

    static int run(Console console, String... arguments) {
        CommandLine line = new CommandLine(new Main())
                .addSubcommand(new DemoCommand(console))
                .addSubcommand(new StartCommand(console))
                .addSubcommand(new RunCommand(console))
                .addSubcommand(new SqlCommand(console))
                .addSubcommand(new FlinkSqlCommand(console))
                .addSubcommand(new LoadCommand(console))
                .addSubcommand(new ExportCommand(console))
                .addSubcommand(new StatusCommand(console))
                .addSubcommand(new ConsoleCommand(console))
                .addSubcommand(new BackupCommand(console))
                .addSubcommand(new RestoreCommand(console))
                .addSubcommand(new CompletionCommand(console))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setOut(new PrintWriter(console.out()))
                .setParameterExceptionHandler((failure, ignored) -> reportUsage(console, failure))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(console, failure));
        Stream.concat(Stream.of(line), line.getSubcommands().values().stream())
                .forEach(command -> command.getCommandSpec()
                        .mixinStandardHelpOptions(true)
                        .version("Streamhouse "
                                + Objects.requireNonNullElse(
                                        Main.class.getPackage().getImplementationVersion(), "(not packaged)")));
        try {
            return line.execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
        } catch (OutOfMemoryError e) {
            console.error(new StreamhouseException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The command ran out of memory",
                    "Give it more, such as STREAMHOUSE_JAVA_OPTS=-Xmx4g."));
            return FAILED;
        } finally {
            line.getOut().flush();
        }
    }

    private static int reportUsage(Console console, ParameterException failure) {
        String command = failure.getCommandLine().getCommandSpec().qualifiedName();
        String message = String.valueOf(failure.getMessage()).replaceFirst("^Error: ", "");
        String hint = "See " + command + " --help.";
        if (failure instanceof UnmatchedArgumentException unmatched) {
            // What follows a misspelt option, or its equals sign, may be a token.
            String first = unmatched.getUnmatched().get(0).split("=", 2)[0];
            message = first.matches("[-\\w]{1,20}")
                    ? command + " does not take '" + first + "'"
                    : command + " was given an argument that it does not take";
            if (!unmatched.getSuggestions().isEmpty()) {
                hint = "Did you mean " + unmatched.getSuggestions().get(0) + "? " + hint;
            } else if (command.endsWith(" sql") && !first.startsWith("-")) {
                hint = "Put a statement after -e, in quotes, or a file after -f.";
            }
        } else if (Script.mayHoldSecret(message) || message.contains("--token=")) {
            message = "An option of " + command + " is repeated, or has a wrong or missing value";
        }
        console.error(new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint));
        return WRONG_USAGE;
    }

    private static int report(Console console, Exception failure) {
        if (failure instanceof StreamhouseException known) {
            console.error(known);
        } else if (failure instanceof SandboxException) {
            console.error(new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    String.valueOf(failure.getMessage()),
                    "docs/development.md says how the demo finds its Postgres."));
        } else if (failure instanceof UncheckedIOException
                && StreamhouseException.describe(failure).contains("Broken pipe")) {
            return READER_GONE;
        } else if (failure instanceof UncheckedIOException) {
            console.error(new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "Could not read or write: " + StreamhouseException.describe(failure),
                    "Check the free space and the permissions."));
        } else {
            console.error(new StreamhouseException(
                    ErrorCode.INTERNAL_ERROR,
                    StreamhouseException.describe(failure),
                    "This is a bug. Please report it with the command that you ran."));
        }
        return FAILED;
    }
}
