package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table of the catalog while it is filled. A row gives only the leading columns; the rest have their defaults. */
final class CatalogTable {
    private final List<Column> columns = new ArrayList<>();
    private final List<@Nullable Object> defaults = new ArrayList<>();
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    /** @param definition columns with commas between them, each as {@code name [TYPE][=default]}; the usual type is VARCHAR */
    CatalogTable(String definition) {
        for (String column : definition.split(",", -1)) {
            String[] sides = column.strip().split("=", 2);
            String[] parts = sides[0].split(" ", 2);
            DataType type = DataType.parse(parts.length == 1 ? "VARCHAR" : parts[1]);
            columns.add(new Column(columns.size() + 1, parts[0], type));
            defaults.add(sides.length == 1 ? null : typed(type, sides[1]));
        }
    }

    void add(@Nullable Object... leading) {
        @Nullable Object[] row = defaults.toArray();
        for (int index = 0; index < leading.length; index++) {
            Object value = leading[index];
            row[index] = value == null ? null : typed(columns.get(index).type(), value);
        }
        rows.add(row);
    }

    SystemTable build() {
        return new SystemTable(columns, rows);
    }

    private static Object typed(DataType type, Object value) {
        return switch (type.sql()) {
            case "BIGINT" -> Long.valueOf(value.toString());
            case "INTEGER", "SMALLINT" -> Integer.valueOf(value.toString());
            case "BOOLEAN" -> Boolean.valueOf(value.toString());
            default -> value;
        };
    }
}
