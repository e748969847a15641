package io.streamhouse.catalog.table;

import java.util.List;

/**
 * Columns in order, and the primary key as indexes into them. A row is an {@code Object[]} in the same order. Key
 * columns are never NULL and never lists; names differ in more than letter case.
 *
 * @param keyless whether the source has no key, so that ours is made up: its columns come last, and queries do not see them
 */
public record TableSchema(List<Column> columns, List<Integer> key, boolean keyless) {
    public TableSchema {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
        if (key.isEmpty()) {
            throw new IllegalArgumentException("a table needs a key");
        }
        for (int index : key) {
            if (columns.get(index).type() instanceof DataType.ListOf) {
                throw new IllegalArgumentException("a list cannot be part of a key");
            }
        }
    }

    public TableSchema(List<Column> columns, List<Integer> key) {
        this(columns, key, false);
    }

    /** The source's own columns. */
    public List<Column> visibleColumns() {
        return keyless ? columns.subList(0, columns.size() - key.size()) : columns;
    }

    public List<Column> keyColumns() {
        return key.stream().map(columns::get).toList();
    }

    /** The place of the column with this id, or -1. */
    public int indexOf(int columnId) {
        for (int index = 0; index < columns.size(); index++) {
            if (columns.get(index).id() == columnId) {
                return index;
            }
        }
        return -1;
    }

    public int highestId() {
        return columns.stream().mapToInt(Column::id).max().orElseThrow();
    }
}
