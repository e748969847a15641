package io.streamhouse.server.cli;

import java.util.List;
import java.util.regex.Pattern;

/** Takes one result as it arrives. A result without columns, or a failed one, never reaches {@link #end}. */
interface RowSink {
    /** A column's name and SQL type. */
    record Heading(String name, String type) {
        private static final Pattern NUMERIC = Pattern.compile(
                "U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|REAL|DOUBLE|(DECIMAL|NUMERIC)(\\([\\d, ]+\\))?");

        boolean isNumeric() {
            return NUMERIC.matcher(type).matches();
        }
    }

    void begin(List<Heading> headings);

    void row(List<Cell> cells);

    void end();

    /** The same format for rows that keep coming, where {@link #end} only marks a pause. */
    default RowSink endless() {
        return this;
    }
}
