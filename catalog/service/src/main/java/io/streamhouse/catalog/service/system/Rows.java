package io.streamhouse.catalog.service.system;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Builds a system table. */
public final class Rows {
    private final List<Column> columns = new ArrayList<>();
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    /** Takes the columns as {@code "name TYPE, ..."}; one without a type is text. */
    public Rows(String definition) {
        Arrays.stream(definition.split(",\\s*", -1))
                .map(each -> each.split(" ", -1))
                .forEach(parts -> columns.add(new Column(
                        columns.size() + 1,
                        parts[0],
                        parts.length == 1 ? DataType.Primitive.VARCHAR : DataType.parse(parts[1]))));
    }

    /** An enum constant becomes its name in lower case. */
    public void add(@Nullable Object... values) {
        if (values.length != columns.size()) {
            throw new IllegalArgumentException(values.length + " values for " + columns.size() + " columns");
        }
        rows.add(Arrays.stream(values)
                .map(value ->
                        value instanceof Enum<?> constant ? constant.name().toLowerCase(Locale.ROOT) : value)
                .toArray());
    }

    public SystemTable build() {
        return new SystemTable(List.copyOf(columns), List.copyOf(rows));
    }
}
