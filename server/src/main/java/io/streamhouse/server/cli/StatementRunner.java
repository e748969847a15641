package io.streamhouse.server.cli;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.syntax.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends one statement at a time and prints its result. */
final class StatementRunner {
    private final Console console;
    private final ServerClient client;
    private final Supplier<RowSink> format;
    private final boolean interactive;
    private volatile boolean cancelled;
    private volatile @Nullable CopyWatch watch;

    StatementRunner(Console console, ServerClient client, Supplier<RowSink> format, boolean interactive) {
        this.console = console;
        this.client = client;
        this.format = format;
        this.interactive = interactive;
    }

    /** Stops at the first error, which names its statement if there are several. */
    void run(String script) {
        cancelled = false;
        List<String> statements = Script.split(script);
        for (int index = 0; index < statements.size() && !cancelled; index++) {
            try {
                runStatement(statements.get(index));
            } catch (StreamhouseException e) {
                if (statements.size() == 1) {
                    throw e;
                }
                throw new StreamhouseException(
                        e.code(),
                        "Statement " + (index + 1) + " of " + statements.size() + ": " + e.getMessage(),
                        e.hint(),
                        e);
            }
        }
    }

    private void runStatement(String text) {
        Statement statement = console.canRedraw(2) ? parse(text) : null;
        if (statement instanceof Command.Sync sync) {
            watch = CopyWatch.start(client, sync.source(), console);
        }
        long started = System.nanoTime();
        Answer answer;
        LiveOutput live = new LiveOutput(console, format);
        try {
            answer = client.execute(text, new Guarded(format.get()), live);
        } catch (StreamhouseException e) {
            // Ctrl-C is how a subscription is meant to end.
            if (cancelled && live.hasBegun()) {
                return;
            }
            throw e;
        } finally {
            stopWatching();
            console.flush();
        }
        if (interactive) {
            console.note(summary(answer, Duration.ofNanos(System.nanoTime() - started)));
            if (statement instanceof Command.CreateSource create) {
                console.note("Ctrl-C returns to the prompt and lets the copy go on.");
                CopyWatch copy = CopyWatch.start(client, create.name(), console);
                watch = copy;
                String outcome = copy.await();
                stopWatching();
                console.note(outcome);
            }
        }
    }

    /** Null if only the server can tell what the text is, or what is wrong with it. */
    private static @Nullable Statement parse(String text) {
        try {
            return Parser.parse(text).stream().findFirst().orElse(null);
        } catch (StreamhouseException e) {
            return null;
        }
    }

    private static String summary(Answer answer, Duration time) {
        return "("
                + (answer.rows() < 0 ? "done" : Figures.rows(answer.rows()))
                + " in " + Figures.millis(time.toMillis())
                + (answer.tier() == null ? "" : ", " + answer.tier() + " tier")
                + (answer.asOf() == null ? "" : ", as of " + answer.asOf()) + ")";
    }

    /** May be called from any thread. */
    void cancel() {
        cancelled = true;
        stopWatching();
        client.cancel();
    }

    private void stopWatching() {
        CopyWatch current = watch;
        if (current != null) {
            current.close();
        }
    }

    /** Clears the progress bar before the first line, and drops rows that were on their way at a cancel. */
    private final class Guarded implements RowSink {
        private final RowSink sink;

        Guarded(RowSink sink) {
            this.sink = sink;
        }

        @Override
        public void begin(List<Heading> headings) {
            stopWatching();
            sink.begin(headings);
        }

        @Override
        public void row(List<Cell> cells) {
            if (cancelled) {
                throw ServerClient.cancellation();
            }
            sink.row(cells);
        }

        @Override
        public void end() {
            sink.end();
        }
    }
}
