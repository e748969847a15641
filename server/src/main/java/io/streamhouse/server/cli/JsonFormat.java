package io.streamhouse.server.cli;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** An array with one object a line. A result that fails part of the way is left open, so that no parser takes it. */
final class JsonFormat implements RowSink {
    private final Console console;
    private final List<String> keys = new ArrayList<>();
    private boolean empty = true;
    private boolean endless;

    JsonFormat(Console console) {
        this.console = console;
    }

    @Override
    public void begin(List<Heading> headings) {
        Set<String> taken = headings.stream().map(Heading::name).collect(Collectors.toCollection(HashSet::new));
        Set<String> seen = new HashSet<>();
        for (Heading heading : headings) {
            String name = heading.name();
            if (!seen.add(name)) {
                for (int copy = 2; !taken.add(name); copy++) {
                    name = heading.name() + "_" + copy;
                }
            }
            keys.add(string(name));
        }
    }

    @Override
    public void row(List<Cell> cells) {
        StringJoiner object = new StringJoiner(",", "{", "}");
        for (int column = 0; column < cells.size(); column++) {
            Cell cell = cells.get(column);
            String value =
                    switch (cell.kind()) {
                        case NULL -> "null";
                        case STRING -> string(cell.text());
                        case LITERAL -> cell.text();
                    };
            object.add(keys.get(column) + ":" + value);
        }
        String line = Printable.of(object.toString());
        console.write(endless ? line + "\n" : (empty ? "[\n" : ",\n") + line);
        empty = false;
    }

    private static String string(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    @Override
    public void end() {
        if (!endless) {
            console.write(empty ? "[]\n" : "\n]\n");
        }
    }

    /** JSON Lines, since the array would never be closed. */
    @Override
    public RowSink endless() {
        endless = true;
        return this;
    }
}
