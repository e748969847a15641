package io.streamhouse.server.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Aligned columns. The first rows set the widths; a later or very long value is shown whole, out of line. */
final class TableFormat implements RowSink {
    private static final int MEASURED_ROWS = 1_000;
    private static final long MEASURED_CHARACTERS = 4_000_000;
    private static final int WIDEST = 80;

    private final Consumer<String> lines;
    private final List<List<String>> held = new ArrayList<>();
    private long heldCharacters;
    private boolean measured;
    private int[] widths = {};
    private List<Boolean> rightAligned = List.of();

    TableFormat(Consumer<String> lines) {
        this.lines = lines;
    }

    @Override
    public void begin(List<Heading> headings) {
        widths = new int[headings.size()];
        rightAligned = headings.stream().map(Heading::isNumeric).toList();
        row(headings.stream().map(heading -> Cell.of(heading.name())).toList());
    }

    @Override
    public void row(List<Cell> cells) {
        List<String> texts = cells.stream()
                .map(cell -> cell.kind() == Cell.Kind.NULL ? "NULL" : Printable.of(cell.text()))
                .toList();
        if (measured) {
            print(texts);
            return;
        }
        held.add(texts);
        for (int column = 0; column < widths.length; column++) {
            widths[column] = Math.max(widths[column], Math.min(WIDEST, Printable.width(texts.get(column))));
            heldCharacters += texts.get(column).length();
        }
        if (held.size() > MEASURED_ROWS || heldCharacters > MEASURED_CHARACTERS) {
            end();
        }
    }

    @Override
    public void end() {
        if (!measured) {
            measured = true;
            print(held.get(0));
            lines.accept(IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-")));
            held.stream().skip(1).forEach(this::print);
            held.clear();
        }
    }

    private void print(List<String> texts) {
        StringJoiner line = new StringJoiner(" | ");
        for (int column = 0; column < widths.length; column++) {
            String text = texts.get(column);
            String padding = " ".repeat(Math.max(0, widths[column] - Printable.width(text)));
            line.add(rightAligned.get(column) ? padding + text : column == widths.length - 1 ? text : text + padding);
        }
        lines.accept(line.toString());
    }
}
