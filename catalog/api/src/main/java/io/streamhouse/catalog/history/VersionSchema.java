package io.streamhouse.catalog.history;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.List;

/** The schema of a lake table of versions: when each began and ended, then the table's columns. The key ends with the beginning. */
public final class VersionSchema {
    /** The place of {@code _valid_from}, a TIMESTAMPTZ. */
    public static final int VALID_FROM = 0;

    /** The place of {@code _valid_to}, a TIMESTAMPTZ. */
    public static final int VALID_TO = 1;

    /** The place of the table's first column. */
    public static final int FIRST_COLUMN = 2;

    /** Far above those of a table's own columns. */
    private static final int FIRST_ID = 100_000;

    private VersionSchema() {}

    public static TableSchema of(TableSchema table) {
        List<Column> columns = new ArrayList<>();
        columns.add(new Column(FIRST_ID + VALID_FROM, free("_valid_from", table), DataType.Primitive.TIMESTAMPTZ));
        columns.add(new Column(FIRST_ID + VALID_TO, free("_valid_to", table), DataType.Primitive.TIMESTAMPTZ));
        columns.addAll(table.columns());
        List<Integer> key = new ArrayList<>();
        table.key().forEach(index -> key.add(FIRST_COLUMN + index));
        key.add(VALID_FROM);
        return new TableSchema(columns, key);
    }

    private static String free(String name, TableSchema table) {
        return table.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(name))
                ? free("_" + name, table)
                : name;
    }
}
