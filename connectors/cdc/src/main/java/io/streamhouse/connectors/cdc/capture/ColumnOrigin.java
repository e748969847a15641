package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.cut.DivergedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a column comes from when its table is altered in place.
 *
 * @param index its place among the columns before, or -1 for a new one
 * @param initial what the older rows show in a new one
 */
public record ColumnOrigin(int index, @Nullable Object initial) {
    public static ColumnOrigin kept(int index) {
        return new ColumnOrigin(index, null);
    }

    public static ColumnOrigin added(@Nullable Object initial) {
        return new ColumnOrigin(-1, initial);
    }

    /**
     * The wanted schema with the ids and initial values that the origins of its columns give.
     *
     * @throws DivergedException if the rows cannot stay
     */
    static TableSchema evolve(TableSchema present, TableSchema wanted, List<ColumnOrigin> origins) {
        if (present.keyless() || wanted.keyless()) {
            throw new DivergedException("it has no key, and its columns changed");
        }
        List<Column> columns = new ArrayList<>();
        for (ColumnOrigin origin : origins) {
            Column column = wanted.columns().get(columns.size());
            columns.add(
                    origin.index < 0
                            ? column.withInitial(origin.initial)
                            : retyped(present.columns().get(origin.index).withName(column.name()), column.type()));
        }
        TableSchema next = new TableSchema(columns, wanted.key());
        Evolution.obstacle(present, next).ifPresent(obstacle -> {
            throw new DivergedException(obstacle);
        });
        return next;
    }

    private static Column retyped(Column column, DataType type) {
        return column.type().equals(type) || Evolution.widens(column.type(), type)
                ? column.widenedTo(type)
                : new Column(column.id(), column.name(), type);
    }
}
