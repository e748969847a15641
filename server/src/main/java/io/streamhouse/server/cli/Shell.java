package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Language;
import io.streamhouse.sql.syntax.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Reference;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The interactive SQL shell. */
final class Shell {
    private static final Pattern QUIT = Pattern.compile("(?i)\\s*(quit|exit|\\\\q)\\s*;?\\s*");
    private static final Pattern SWITCH = Pattern.compile("\\s*\\\\(sql|kql|promql\\s+([^\\s;]+))\\s*;?\\s*");
    private static final Pattern EMPTY_LAST_LINE = Pattern.compile("\\n[ \\t]*\\z");
    private static final Pattern LET = Pattern.compile("(?m)^\\s*let\\s[^;]*;\\s*\\z|}\\s*;\\s*\\z");
    private static final Pattern HELP = Pattern.compile("(?i)\\s*(help|\\?|\\\\.*)\\s*;?\\s*");
    private static final String HELP_TEXT = """
            End a statement with a semicolon. Ctrl-C cancels it.
            Ctrl-R searches the history. Ctrl-D or quit leaves.
            \\kql, \\promql TABLE and \\sql switch the language. In the first two an empty line also ends a query.

              CREATE SOURCE shop FROM POSTGRES 'postgresql://user:password@host:5432/database';
              SYNC shop;                      -- wait for all that the source has committed
              SHOW TABLES;
              DESCRIBE shop.orders;
              SELECT count(*) FROM shop.orders;
              SET freshness = '30s';          -- read the cheapest tier that is this fresh
              SUBSCRIBE SELECT count(*) FROM shop.orders;   -- and each change of it
              SELECT * FROM sys.freshness;
            """;

    private final Console console;
    private final ServerClient client;
    private final StatementRunner runner;
    private Language language;

    Shell(Console console, ServerClient client, StatementRunner runner, Language language) {
        this.language = language;
        this.console = console;
        this.client = client;
        this.runner = runner;
    }

    void run() throws IOException {
        client.rows("SELECT 1");
        console.note("Connected to " + client.url() + ". Type help to see what you can do.");
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .dumb(true)
                .graphemeCluster(false)
                .encoding(UTF_8)
                .build()) {
            terminal.handle(Terminal.Signal.INT, signal -> runner.cancel());
            LineReader reader = reader(console, terminal, () -> language);
            for (String text = read(reader); !QUIT.matcher(text).matches(); text = read(reader)) {
                Matcher chosen = SWITCH.matcher(text);
                try {
                    if (chosen.matches()) {
                        language = chosen.group(2) != null
                                ? Language.promql(chosen.group(2))
                                : chosen.group(1).equals("kql") ? Language.KQL : Language.SQL;
                    } else if (HELP.matcher(text).matches()) {
                        console.print(HELP_TEXT);
                    } else if (!text.isBlank()) {
                        runner.run(language.statement(text.replaceFirst(";\\s*\\z", "")));
                    }
                } catch (StreamhouseException e) {
                    console.error(e);
                }
            }
        }
    }

    private String read(LineReader reader) {
        try {
            String name = language.head().replaceFirst(" .*", "").toLowerCase(Locale.ROOT);
            return reader.readLine((name.isEmpty() ? "streamhouse" : name) + "> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "quit";
        }
    }

    static LineReader reader(Console console, Terminal terminal, Supplier<Language> language) {
        LineReaderBuilder builder = LineReaderBuilder.builder()
                .terminal(terminal)
                .parser(new UntilSemicolon(language))
                .history(new HistoryWithoutSecrets())
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P -> ")
                // Otherwise an exclamation mark recalls history and a backslash is dropped.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true);
        Path history = console.stateDirectory().resolve("history");
        try {
            Files.createDirectories(console.stateDirectory());
            Files.setPosixFilePermissions(console.stateDirectory(), PosixFilePermissions.fromString("rwx------"));
            builder.variable(LineReader.HISTORY_FILE, history);
        } catch (IOException e) {
            console.note("The history will not be kept: " + history + " cannot be written.");
        }
        LineReader reader = builder.build();
        // Otherwise a tab in pasted text is dropped, which joins two words or changes a string.
        reader.getKeyMaps().values().forEach(keys -> keys.bind(new Reference(LineReader.SELF_INSERT), "\t"));
        return reader;
    }

    private static final class UntilSemicolon extends DefaultParser {
        private final Supplier<Language> language;

        UntilSemicolon(Supplier<Language> language) {
            this.language = language;
        }

        /** The semicolon of KQL's {@code let} does not end the query. */
        private boolean isComplete(String text) {
            if (language.get().equals(Language.SQL)) {
                return Script.isComplete(text);
            }
            return text.isBlank()
                    || EMPTY_LAST_LINE.matcher(text).find()
                    || (text.stripTrailing().endsWith(";")
                            && !(language.get().equals(Language.KQL)
                                    && LET.matcher(text).find()));
        }

        @Override
        public ParsedLine parse(String line, int cursor, ParseContext context) {
            if (context == ParseContext.ACCEPT_LINE
                    && !isComplete(line)
                    && !QUIT.matcher(line).matches()
                    && !HELP.matcher(line).matches()) {
                throw new EOFError(-1, -1, "The statement goes on", "");
            }
            return super.parse(line, cursor, context);
        }
    }

    private static final class HistoryWithoutSecrets extends DefaultHistory {
        @Override
        public void add(Instant time, String line) {
            if (!Script.mayHoldSecret(line)) {
                super.add(time, line);
            }
        }
    }
}
