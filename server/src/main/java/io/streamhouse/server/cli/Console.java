package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.StreamhouseException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * A command's surroundings. Results go to {@code out}, and all else to {@code err}.
 *
 * @param terminals the numbers of the standard streams that are terminals, such as "02"
 */
record Console(InputStream in, Writer out, PrintWriter err, Map<String, String> environment, String terminals) {
    static Console system() {
        // Not System.out, which hides a full disk and a closed pipe.
        return new Console(
                System.in,
                new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), 1 << 16),
                new PrintWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.err), UTF_8)),
                System.getenv(),
                System.getProperty("streamhouse.terminals", ""));
    }

    boolean isTerminal(int stream) {
        return terminals.contains(Integer.toString(stream));
    }

    /** Whether lines that were written to the stream can be drawn over. */
    boolean canRedraw(int stream) {
        return isTerminal(stream) && !variable("TERM").orElse("dumb").equals("dumb");
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    Path home() {
        return Path.of(variable("HOME").orElse(System.getProperty("user.home")));
    }

    /** Where the shell's history and the address of a running demo are kept. */
    Path stateDirectory() {
        return variable("XDG_STATE_HOME")
                .map(Path::of)
                .orElse(home().resolve(".local/state"))
                .resolve("streamhouse");
    }

    /** This program as the user called it, ready to paste into a shell. */
    String command() {
        return quote(System.getProperty("streamhouse.command", "streamhouse"));
    }

    static String quote(String word) {
        return word.matches("[\\w./:=@+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    void write(String text) {
        try {
            out.write(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void print(String line) {
        write(line + "\n");
        flush();
    }

    void note(String line) {
        err.println(Printable.of(line));
        err.flush();
    }

    void error(StreamhouseException failure) {
        note("Error [" + failure.code() + "]: " + failure.getMessage());
        if (!failure.hint().isBlank()) {
            note("Hint: " + failure.hint());
        }
    }
}
