package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.StreamhouseException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints a subscription's events as rows, each behind a {@code _diff} of 1 if it joins the result and -1 if it leaves. */
final class LiveOutput {
    private final Console console;
    private final Supplier<RowSink> format;
    private @Nullable RowSink sink;
    private boolean stalled;

    LiveOutput(Console console, Supplier<RowSink> format) {
        this.console = console;
        this.format = format;
    }

    boolean hasBegun() {
        return sink != null;
    }

    /** Ends only by throwing: the server's error, or {@code IOException} if the events break off. */
    Answer print(InputStream events) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(events, UTF_8));
        String event = "";
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.startsWith("event: ")) {
                event = line.substring("event: ".length());
            } else if (line.startsWith("data: ")) {
                print(event, line.substring("data: ".length()));
            }
        }
        throw new EOFException();
    }

    private void print(String event, String data) throws IOException {
        try {
            ResponseReader.readEvent(data, this::begin, this::row);
        } catch (StreamhouseException e) {
            if (!event.equals("stalled")) {
                throw e;
            }
            stalled = true;
            console.note("The rows may be out of date: " + e.getMessage());
            return;
        }
        if (sink != null) {
            sink.end();
        }
        console.flush();
        if (stalled) {
            stalled = false;
            console.note("The rows are up to date again.");
        }
    }

    private void begin(List<RowSink.Heading> headings) {
        if (sink != null) {
            console.note("The columns have changed, so the whole result follows.");
        }
        sink = format.get().endless();
        sink.begin(behind(new RowSink.Heading("_diff", "INTEGER"), headings));
    }

    private void row(String list, List<Cell> cells) {
        if (sink != null) {
            sink.row(behind(new Cell(Cell.Kind.LITERAL, list.equals("removed") ? "-1" : "1"), cells));
        }
    }

    private static <T> List<T> behind(T first, List<T> rest) {
        return Stream.concat(Stream.of(first), rest.stream()).toList();
    }
}
