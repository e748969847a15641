package io.streamhouse.server.cli;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A row of a small result, by column name. */
record Row(Map<String, Cell> cells) {
    /** Empty for NULL. */
    String text(String column) {
        return cells.getOrDefault(column, Cell.NULL).text();
    }

    /** Zero for NULL. */
    long number(String column) {
        return text(column).isEmpty() ? 0 : new BigDecimal(text(column)).longValue();
    }

    /** The table that a row of a system table is about. */
    String table() {
        return text("schema_name") + "." + text("table_name");
    }

    static final class Collector implements RowSink {
        private final List<Row> rows = new ArrayList<>();
        private List<Heading> headings = List.of();

        @Override
        public void begin(List<Heading> columns) {
            headings = columns;
        }

        @Override
        public void row(List<Cell> cells) {
            Map<String, Cell> named = new LinkedHashMap<>();
            for (int column = 0; column < cells.size(); column++) {
                named.put(headings.get(column).name(), cells.get(column));
            }
            rows.add(new Row(named));
        }

        @Override
        public void end() {}

        List<Row> rows() {
            return rows;
        }
    }
}
