package io.streamhouse.catalog.history;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import java.util.HashMap;
import java.util.Map;

/**
 * Which column of the past a column is. A copy gives a column another id when it has another type.
 *
 * @param formerIds by a column's id, the one that it had before such a copy
 */
public record Lineage(Map<Integer, Integer> formerIds) {
    public static final Lineage NONE = new Lineage(Map.of());

    public Lineage {
        formerIds = Map.copyOf(formerIds);
    }

    /** With the columns that kept only their names through a copy. */
    public Lineage afterCopy(TableSchema before, TableSchema after) {
        Map<Integer, Integer> next = new HashMap<>(formerIds);
        for (Column column : after.columns()) {
            before.columns().stream()
                    .filter(old -> old.name().equals(column.name()) && old.id() < column.id())
                    .forEach(old -> next.put(column.id(), old.id()));
        }
        return new Lineage(next);
    }

    /** Where an older schema has the column, perhaps with another type, or -1. */
    public int placeOf(Column column, TableSchema older) {
        for (Integer id = column.id(); id != null; id = formerIds.get(id)) {
            if (older.indexOf(id) >= 0) {
                return older.indexOf(id);
            }
        }
        return -1;
    }
}
