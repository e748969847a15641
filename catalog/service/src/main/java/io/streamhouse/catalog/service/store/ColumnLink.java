package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The column that a policy names. A copy may give it another id, while older snapshots still have the former one.
 *
 * @param ids every id that it has had, the newest first
 * @param name the last one that it had
 */
public record ColumnLink(List<Integer> ids, String name) {
    public static ColumnLink to(Column column) {
        return new ColumnLink(List.of(column.id()), column.name());
    }

    public Optional<Column> in(TableSchema schema) {
        return ids.stream()
                .map(schema::indexOf)
                .filter(place -> place >= 0)
                .findFirst()
                .map(schema.columns()::get);
    }

    /** By id, and otherwise by name. A column that is gone is waited for. */
    ColumnLink following(Table table) {
        Generation generation = table.generation();
        if (generation == null) {
            return this;
        }
        return in(generation.schema())
                .map(column -> new ColumnLink(ids, column.name()))
                .or(() -> generation.schema().columns().stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findAny()
                        .map(this::with))
                .orElse(this);
    }

    private ColumnLink with(Column next) {
        return new ColumnLink(Stream.concat(Stream.of(next.id()), ids.stream()).toList(), next.name());
    }

    /** For another table, in which the same ids mean other columns. */
    public ColumnLink byNameAlone() {
        return new ColumnLink(List.of(), name);
    }
}
