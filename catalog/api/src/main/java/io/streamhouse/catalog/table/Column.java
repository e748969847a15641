package io.streamhouse.catalog.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A column. Its id is never reused within its table, and names it wherever its name cannot be used.
 *
 * @param initial the {@linkplain #initialValue initial value} as it is stored
 */
public record Column(
        int id,
        String name,
        DataType type,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String initial) {
    /** The id of a column that the catalog has yet to give one. */
    public static final int NEW = 0;

    public Column(int id, String name, DataType type) {
        this(id, name, type, null);
    }

    /** What the rows that are older than the column show in it. It is no default: a later NULL stays NULL. */
    public @Nullable Object initialValue() {
        return initial == null ? null : StoredValue.read(type, initial);
    }

    public Column withInitial(@Nullable Object value) {
        return new Column(id, name, type, value == null ? null : StoredValue.write(type, value));
    }

    public Column withId(int next) {
        return new Column(next, name, type, initial);
    }

    public Column withName(String next) {
        return new Column(id, next, type, initial);
    }

    /** For a type that this one {@linkplain Evolution#widens widens} to. */
    public Column widenedTo(DataType wider) {
        return new Column(id, name, wider).withInitial(Evolution.widen(initialValue(), wider));
    }
}
