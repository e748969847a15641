package io.streamhouse.server.load;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.load.CsvLines.Line;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows below the header of delimited text. Empty rows are left out, and every other must fit the header. */
final class CsvRecords implements Records {
    private final CsvLines lines;
    private final CsvLayout layout;
    private final LoadOptions options;
    private final int namedFields;

    /** Holds back as many rows as are to be left out at the end. */
    private final Deque<Line> ahead = new ArrayDeque<>();

    private int toSkip;
    private long place;
    private boolean allQuoted = true;

    CsvRecords(TextFile file, CsvLayout layout, LoadOptions options) throws IOException {
        this.layout = layout;
        this.options = options;
        int named = layout.names().size();
        while (named > 0 && layout.names().get(named - 1).isBlank()) {
            named--;
        }
        namedFields = named == 0 ? layout.names().size() : named;
        if (namedFields > MAX_COLUMNS) {
            throw Records.tooManyColumns("The file");
        }
        toSkip = Objects.requireNonNullElse(options.skipFirst(), 0);
        lines = new CsvLines(file, layout.delimiter(), options.plainQuotes());
    }

    @Override
    public List<String> names() {
        return layout.names();
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        while (ahead.size() <= Objects.requireNonNullElse(options.skipLast(), 0)) {
            Line line = lines.next();
            if (line == null) {
                return null;
            }
            if (line.filled() == 0 || line.number() <= layout.headerLine()) {
                continue;
            }
            if (toSkip > 0) {
                toSkip--;
            } else {
                ahead.add(line);
            }
        }
        Line line = ahead.remove();
        place = line.number();
        allQuoted &= line.leadingQuoted() >= namedFields;
        return cells(line);
    }

    private @Nullable Object[] cells(Line line) {
        List<@Nullable String> fields = line.fields();
        int width = layout.names().size();
        if (fields.size() < namedFields && !options.shortRows()) {
            throw misfit(
                    line,
                    "nothing for column " + column(fields.size()),
                    "Mend the line, or add --short-rows to take missing fields as NULL, or --skip-last N if the last N lines are a footer.");
        }
        // A stray delimiter shifts the row's values even if what it pushes out at the end is empty.
        if (fields.size() > width
                && (fields.size() != layout.usualFields()
                        || fields.subList(width, fields.size()).stream()
                                .anyMatch(field -> field != null && !field.isEmpty()))) {
            throw misfit(
                    line,
                    "more after column " + column(width - 1),
                    "Put quotes around a value that holds the delimiter.");
        }
        if (line.filled() >= namedFields && fields.equals(layout.names())) {
            throw Refusals.ambiguous(
                    "Line " + place + " repeats the header, as files do that were joined together",
                    "Remove the line, or load each file by itself.");
        }
        return fields.subList(0, Math.min(width, fields.size())).toArray();
    }

    private String column(int index) {
        String name = layout.names().get(index);
        return name.isBlank() ? Integer.toString(index + 1) : Refusals.show(name);
    }

    private StreamhouseException misfit(Line line, String problem, String hint) {
        int count = line.fields().size();
        return Refusals.invalid(
                "Line " + place + " has " + count + (count == 1 ? " field" : " fields") + " where "
                        + layout.names().size() + " were expected: " + problem,
                hint + " The delimiter was taken to be "
                        + (layout.delimiter() == '\t' ? "a tab" : "'" + layout.delimiter() + "'")
                        + " and the header line " + layout.headerLine() + "; --delimiter and --header-line set them.");
    }

    @Override
    public long place() {
        return place;
    }

    @Override
    public double fraction() {
        return lines.fraction();
    }

    @Override
    public Character delimiter() {
        return layout.delimiter();
    }

    @Override
    public boolean emptyIsNull() {
        return allQuoted;
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
