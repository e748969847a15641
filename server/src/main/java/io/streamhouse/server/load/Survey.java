package io.streamhouse.server.load;

import io.streamhouse.catalog.table.DataType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The first pass over a file: what its columns hold, in every row. */
record Survey(List<Field> fields, @Nullable Character delimiter, boolean emptyIsNull) {
    /** How many rows pass between reports of progress. */
    static final int ROWS_PER_REPORT = 1024;

    private static final Pattern TOTAL = Pattern.compile(
            "(?iu)(?:grand |sub)?(?:totals?|totaal|totale|totaux|sum|summe|gesamt(?:summe)?|somme|suma|\\u5408\\u8A08|\\u5408\\u8BA1|\\u0438\\u0442\\u043E\\u0433\\u043E) ?:?");
    private static final Pattern UNIT = Pattern.compile("\\D{1,12}[23]?\\D?");

    /** A column of the file, named as the file names it. */
    record Field(int index, String name, @Nullable DataType declared, ColumnProfile profile) {}

    static Survey of(Records.Source source, LoadOptions options, DoubleConsumer progress) throws IOException {
        try (Records records = source.open()) {
            List<ColumnProfile> profiles = new ArrayList<>();
            // A file that declares its types needs no survey.
            if (records.names().isEmpty() || records.declaredType(0) == null) {
                read(records, options, profiles, progress);
            }
            List<String> names = records.names();
            List<Field> fields = new ArrayList<>();
            for (int index = 0; index < names.size(); index++) {
                ColumnProfile profile = index < profiles.size() ? profiles.get(index) : new ColumnProfile(options);
                fields.add(new Field(index, names.get(index), records.declaredType(index), profile));
            }
            return new Survey(fields, records.delimiter(), records.emptyIsNull());
        }
    }

    /** Also refuses a first or last row that is about the data and not part of it. */
    private static void read(
            Records records, LoadOptions options, List<ColumnProfile> profiles, DoubleConsumer progress)
            throws IOException {
        boolean handMade = records.delimiter() != null;
        Row first = null;
        Row last = null;
        List<ColumnProfile> belowFirst = new ArrayList<>();
        long rows = 0;
        long totals = 0;
        for (@Nullable Object[] cells = records.next(); cells != null; cells = records.next()) {
            last = new Row(records.place(), Arrays.asList(cells));
            add(profiles, last, options);
            if (first == null) {
                first = last;
            } else if (rows < ROWS_PER_REPORT) {
                add(belowFirst, last, options);
            }
            totals += handMade && hasTotalLabel(last) ? 1 : 0;
            if (++rows % ROWS_PER_REPORT == 0) {
                progress.accept(records.fraction());
            }
        }
        if (handMade && options.skipFirst() == null && first != null && rows > 2 && isUnits(first, belowFirst)) {
            throw Refusals.ambiguous(
                    "Line " + first.place() + " looks like a row of units or a second header, not like data",
                    "Add --skip-first 1 to leave it out, or --skip-first 0 to load it.");
        }
        if (options.skipLast() == null
                && last != null
                && rows > 2
                && totals == 1
                && hasTotalLabel(last)
                && isFigures(last)) {
            throw Refusals.ambiguous(
                    "Line " + last.place() + " looks like a row of totals, not like data",
                    "Add --skip-last 1 to leave it out, or --skip-last 0 to load it.");
        }
    }

    private record Row(long place, List<@Nullable Object> cells) {
        Stream<String> values() {
            return cells.stream()
                    .filter(Objects::nonNull)
                    .map(cell -> Records.text(cell).strip())
                    .filter(text -> !text.isEmpty());
        }
    }

    private static void add(List<ColumnProfile> profiles, Row row, LoadOptions options) {
        for (int index = 0; index < row.cells().size(); index++) {
            if (index == profiles.size()) {
                profiles.add(new ColumnProfile(options));
            }
            profiles.get(index).add(row.cells().get(index), row.place());
        }
    }

    private static boolean hasTotalLabel(Row row) {
        for (Object cell : row.cells()) {
            if (cell instanceof String text && !text.isEmpty()) {
                return Character.isLetter(text.charAt(0)) && TOTAL.matcher(text).matches();
            }
        }
        return false;
    }

    private static boolean isFigures(Row row) {
        return row.values().count() > 1 && row.values().skip(1).allMatch(Survey::isNumber);
    }

    private static boolean isNumber(String text) {
        return NumberText.read(text, '.') != null || NumberText.read(text, ',') != null;
    }

    /** Whether the row has only words, and has them only above numbers and dates. */
    private static boolean isUnits(Row row, List<ColumnProfile> below) {
        for (int index = 0; index < row.cells().size(); index++) {
            if (row.cells().get(index) instanceof String text && !text.isBlank()) {
                boolean aboveValues = index < below.size()
                        && (below.get(index).isNumeric() || below.get(index).isDated());
                if (!aboveValues
                        || !UNIT.matcher(text).matches()
                        || NumberText.special(text) != null
                        || isNumber(text)) {
                    return false;
                }
            }
        }
        return row.cells().size() > 1 || row.values().noneMatch(Conversion::isNullWord);
    }
}
