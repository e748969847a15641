package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
                        .map(column -> with(List.of(column))))
                .orElse(this);
    }

    /** If the column has gone just as others came, it may be any of them: a copy cannot tell a rename from that. */
    ColumnLink orSuccessors(Table table, @Nullable TableSchema before) {
        Generation generation = table.generation();
        if (generation == null
                || before == null
                || in(before).isEmpty()
                || in(generation.schema()).isPresent()) {
            return this;
        }
        List<Column> fresh = generation.schema().visibleColumns().stream()
                .filter(column -> before.indexOf(column.id()) < 0)
                .toList();
        return fresh.isEmpty() ? this : with(fresh);
    }

    private ColumnLink with(List<Column> more) {
        return new ColumnLink(
                Stream.concat(more.stream().map(Column::id), ids.stream()).toList(),
                more.get(0).name());
    }

    /** For another table, in which the same ids mean other columns. */
    public ColumnLink byNameAlone() {
        return new ColumnLink(List.of(), name);
    }
}
