package io.streamhouse.sql;

import io.streamhouse.catalog.table.Column;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A result whose rows are in memory. */
final class FixedResult implements Result {
    private final List<Column> columns;
    private final Iterator<@Nullable Object[]> rows;

    FixedResult(List<Column> columns, List<@Nullable Object[]> rows) {
        this.columns = columns;
        this.rows = rows.iterator();
    }

    @Override
    public List<Field> columns() {
        return columns.stream()
                .map(column -> new Field(column.name(), column.type().sql()))
                .toList();
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        if (!rows.hasNext()) {
            return null;
        }
        @Nullable Object[] row = rows.next().clone();
        for (int index = 0; index < row.length; index++) {
            row[index] = ValueText.present(columns.get(index).type(), row[index]);
        }
        return row;
    }

    @Override
    public void close() {}
}
