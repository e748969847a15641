package io.streamhouse.catalog.table;

import java.util.Collections;
import java.util.List;

/**
 * Columns in order, and the primary key as indexes into them. A row is an {@code Object[]} in the same order. Key
 * columns are never NULL and never lists; names differ in more than letter case.
 *
 * @param keyless whether the source has no key, so that ours is made up: its columns come last, and queries do not see them
 */
public record TableSchema(List<Column> columns, List<Integer> key, boolean keyless) {
    /** A stream's key, which counts its entries from 1. */
    public static final String STREAM_ENTRY = "_entry";

    /** The column after that, which has each entry's id. */
    public static final String STREAM_ID = "_id";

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
        return keyless ? columns.subList(0, Collections.min(key)) : columns;
    }

    /**
     * Whether rows are only appended, in the order of the key. A stream alone has hidden columns after its key. A delete in its
     * changelog is trimming, and no change to its consumers.
     */
    public boolean isStream() {
        return keyless && Collections.max(key) < columns.size() - 1;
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
