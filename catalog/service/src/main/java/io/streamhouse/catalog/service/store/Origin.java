package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import java.util.Optional;

/** A column of a table that another column is made from. A copy may give it another id, and then its name finds it. */
public record Origin(long tableId, int columnId, String name) {
    public static Origin of(long tableId, Column column) {
        return new Origin(tableId, column.id(), column.name());
    }

    public Optional<Column> in(TableSchema schema) {
        int place = schema.indexOf(columnId);
        return place >= 0
                ? Optional.of(schema.columns().get(place))
                : schema.columns().stream()
                        .filter(column -> column.name().equals(name))
                        .findAny();
    }
}
