package io.streamhouse.server.cli;

import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** RFC 4180 with a header. NULL is an empty field, and empty text is {@code ""}. */
final class CsvFormat implements RowSink {
    // Text that already starts with apostrophes gets one more, so that the change can be undone.
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\\t\\r]|\\s*+[=+@-])");
    private static final Pattern NEGATIVE_NUMBER = Pattern.compile("-\\d++(?:\\.\\d++)?");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\\t\\r\\n]|^\\s|\\s$|^$");

    private final Console console;
    private final boolean guardFormulas;
    private List<Boolean> numeric = List.of();

    CsvFormat(Console console, boolean guardFormulas) {
        this.console = console;
        this.guardFormulas = guardFormulas;
    }

    @Override
    public void begin(List<Heading> headings) {
        numeric = Collections.nCopies(headings.size(), false);
        row(headings.stream().map(heading -> Cell.of(heading.name())).toList());
        numeric = headings.stream().map(Heading::isNumeric).toList();
    }

    @Override
    public void row(List<Cell> cells) {
        StringJoiner line = new StringJoiner(",", "", "\r\n");
        for (int column = 0; column < cells.size(); column++) {
            Cell cell = cells.get(column);
            line.add(
                    cell.kind() == Cell.Kind.NULL
                            ? ""
                            : field(cell.text(), cell.kind() == Cell.Kind.STRING && !numeric.get(column)));
        }
        console.write(line.toString());
    }

    private String field(String value, boolean isText) {
        boolean formula = guardFormulas
                && isText
                && FORMULA.matcher(value).lookingAt()
                && !NEGATIVE_NUMBER.matcher(value).matches();
        String text = (formula ? "'" : "") + (console.isTerminal(1) ? Printable.of(value) : value);
        return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    @Override
    public void end() {}
}
