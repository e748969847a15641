package io.streamhouse.server.load;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.load.CsvLines.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The delimiter and the header of delimited text, found from its first rows. Every later row is checked against them.
 *
 * @param headerLine the last line that is not data
 * @param usualFields how many fields most rows have
 */
record CsvLayout(char delimiter, long headerLine, List<String> names, int usualFields) {
    /** Of equally good ones the first wins: a comma is the likeliest to be part of a value. */
    private static final List<Character> DELIMITERS = List.of('\t', ';', '|', ',');

    private static final int SAMPLE_ROWS = 100;
    private static final int SAMPLE_CHARACTERS = 1 << 20;
    private static final Pattern HINT = Pattern.compile("(?i)\"?sep=([^\"\r\n])\"?[,;\t]*[\r\n]");
    private static final Pattern YEAR = Pattern.compile("(?:1[89]|2[01])\\d\\d");

    static CsvLayout of(TextFile file, LoadOptions options, boolean tabsExpected, Consumer<String> notes)
            throws IOException {
        Character hinted = hint(file);
        Integer given = options.headerLine();
        long from = Math.max(hinted == null ? 1 : 2, given == null ? 0 : given);
        Character delimiter = options.delimiter() != null ? options.delimiter() : hinted;
        if (delimiter == null) {
            delimiter = options.format() == LoadOptions.Format.TSV
                    ? '\t'
                    : guess(file, options, from, tabsExpected ? '\t' : ',');
        }
        List<Line> sample = sample(file, delimiter, options, from, true);
        if (sample.isEmpty()) {
            throw Refusals.invalid(
                    from > 1 ? "The file has no rows from line " + from + " on" : "The file has no rows and no header",
                    "Export it again.");
        }
        if (given != null && given == 0) {
            int width = usualFields(sample);
            return new CsvLayout(delimiter, from - 1, Collections.nCopies(width, ""), width);
        }
        int index = given == null ? header(sample) : 0;
        Line header = sample.get(index);
        if (given == null && !isHeaderLike(header)) {
            throw Refusals.ambiguous(
                    "Line " + header.number() + " looks like data, not like column names",
                    "Add --header-line 0 if the file has no header, or --header-line N if it is on line N.");
        }
        if (index > 0) {
            notes.accept("The header is on line " + header.number()
                    + ", and the lines above it were left out; --header-line names another.");
        }
        List<String> names = header.fields().stream()
                .map(name -> Objects.requireNonNullElse(name, ""))
                .toList();
        return new CsvLayout(
                delimiter,
                header.number(),
                names,
                usualFields(sample.subList(Math.min(index + 1, sample.size() - 1), sample.size())));
    }

    /** From a first line such as {@code sep=;}, which Excel reads. */
    private static @Nullable Character hint(TextFile file) throws IOException {
        try (java.io.Reader reader = file.open().reader()) {
            char[] start = new char[1024];
            Matcher hint = HINT.matcher(new String(start, 0, Math.max(0, reader.read(start))));
            return hint.lookingAt() ? hint.group(1).charAt(0) : null;
        }
    }

    /** The delimiter that gives the most rows the same number of fields. */
    private static char guess(TextFile file, LoadOptions options, long from, char fallback) throws IOException {
        char best = fallback;
        long bestRows = 0;
        for (char delimiter : DELIMITERS) {
            List<Line> split = sample(file, delimiter, options, from, false).stream()
                    .filter(line -> line.fields().size() > 1)
                    .toList();
            int usual = usualFields(split);
            // A row that is split at all counts for half, since the delimiter of a ragged file is still its delimiter.
            long rows = split.size()
                    + split.stream()
                            .filter(line -> line.fields().size() == usual)
                            .count();
            boolean splitsNames = split.stream().anyMatch(line -> line.fields().size() == usual && isHeaderLike(line));
            rows = 2 * rows + (splitsNames ? 1 : 0);
            if (rows > bestRows) {
                best = delimiter;
                bestRows = rows;
            }
        }
        return best;
    }

    /** The first rows that are not empty. A fault among them is left for the pass that can say more about it. */
    private static List<Line> sample(TextFile file, char delimiter, LoadOptions options, long from, boolean needed)
            throws IOException {
        List<Line> sample = new ArrayList<>();
        long characters = 0;
        try (CsvLines lines = new CsvLines(file, delimiter, options.plainQuotes())) {
            for (Line line = lines.next(); line != null; line = lines.next()) {
                if (line.filled() > 0 && line.number() >= from) {
                    sample.add(line);
                    characters +=
                            line.values().stream().mapToLong(String::length).sum();
                }
                if (sample.size() == SAMPLE_ROWS || characters > SAMPLE_CHARACTERS) {
                    break;
                }
            }
        } catch (StreamhouseException e) {
            if (needed && sample.isEmpty()) {
                throw e;
            }
        }
        return sample;
    }

    /** Of equally common counts, the one seen first. */
    private static int usualFields(List<Line> lines) {
        Map<Integer, Integer> counts = new LinkedHashMap<>();
        lines.forEach(line -> counts.merge(line.fields().size(), 1, Integer::sum));
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    /** The first row that names every column, if all above it are titles and the like; otherwise the first row. */
    private static int header(List<Line> sample) {
        for (int index = 0; index < sample.size(); index++) {
            Line line = sample.get(index);
            List<Line> below = sample.subList(index + 1, sample.size());
            int widest = below.stream()
                    .filter(row -> row.fields().size() == usualFields(below))
                    .mapToInt(Line::filled)
                    .max()
                    .orElse(0);
            // A data frame's index column has no name.
            int named = line.filled()
                    + (line.fields().get(0) == null || "".equals(line.fields().get(0)) ? 1 : 0);
            boolean alone = line.filled() == 1 && widest > 1 && (named == 1 || widest > 2);
            if (named >= widest && !alone && isHeaderLike(line) && !isRemark(line, below)) {
                return arePreamble(sample, index) ? index : 0;
            }
        }
        return 0;
    }

    private static boolean isRemark(Line line, List<Line> below) {
        return line.values().get(0).startsWith("#")
                && !below.isEmpty()
                && line.fields().size() != usualFields(below);
    }

    private static boolean arePreamble(List<Line> sample, int index) {
        Line header = sample.get(index);
        boolean valuesFollow = sample.subList(index + 1, sample.size()).stream().anyMatch(line -> !isHeaderLike(line));
        boolean setOff = false;
        for (int above = index - 1; above >= 0; above--) {
            Line line = sample.get(above);
            setOff |= sample.get(above + 1).number() > line.number() + 1;
            boolean paddedTitle = line.filled() == 1
                    && line.fields().size() == header.fields().size();
            // Names over values, with no values above: the header could not be a row of this table.
            boolean namesValues = valuesFollow && (line.filled() == 1 || isHeaderLike(line));
            if (!(setOff || paddedTitle || namesValues || line.values().get(0).startsWith("#"))) {
                return false;
            }
        }
        return true;
    }

    /** Whether no field is a number or a date. Years do name columns. */
    private static boolean isHeaderLike(Line line) {
        return line.values().stream()
                .map(String::strip)
                .allMatch(text -> YEAR.matcher(text).matches()
                        || (NumberText.read(text, '.') == null
                                && NumberText.read(text, ',') == null
                                && !TimeText.isDate(text)));
    }
}
