package io.streamhouse.server.cli;

import java.io.PrintWriter;
import java.util.List;

/** A few lines at the bottom of a terminal that are drawn over and over. */
final class LiveLines {
    private static final String CONTROL = Character.toString(0x1B) + "[";

    private final PrintWriter terminal;
    private int drawn;

    LiveLines(PrintWriter terminal) {
        this.terminal = terminal;
    }

    synchronized void draw(List<String> lines) {
        StringBuilder frame = new StringBuilder("\r");
        if (drawn > 0) {
            frame.append(CONTROL).append(drawn).append('A');
        }
        // With wrapping off, a line takes one row however narrow the window is.
        frame.append(CONTROL).append("?7l");
        lines.forEach(line ->
                frame.append(CONTROL).append('K').append(Printable.of(line)).append('\n'));
        terminal.print(frame.append(CONTROL).append("?7h").append(CONTROL).append('J'));
        terminal.flush();
        drawn = lines.size();
    }

    synchronized void clear() {
        if (drawn > 0) {
            draw(List.of());
        }
    }
}
