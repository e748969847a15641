package io.streamhouse.catalog.table;

import io.streamhouse.catalog.table.DataType.Primitive;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a table's schema can undergo while its rows stay where they are: columns, matched by id, may be
 * added, dropped, renamed, moved and widened. Those of the key may only be renamed and moved, since every tier is
 * indexed by its bytes.
 */
public final class Evolution {
    private Evolution() {}

    /** Why the change cannot be made in place, if so. New columns may still lack their ids. */
    public static Optional<String> obstacle(TableSchema from, TableSchema to) {
        if (from.keyless() != to.keyless() || !ids(from.keyColumns()).equals(ids(to.keyColumns()))) {
            return Optional.of("its key changed");
        }
        Set<String> names = new HashSet<>();
        for (Column column : to.columns()) {
            if (!names.add(column.name().toLowerCase(Locale.ROOT))) {
                return Optional.of("it has two columns named " + column.name());
            }
            int index = column.id() == Column.NEW ? -1 : from.indexOf(column.id());
            DataType before =
                    index < 0 ? column.type() : from.columns().get(index).type();
            boolean inKey = from.key().contains(index);
            if (!before.equals(column.type()) && (inKey || !widens(before, column.type()))) {
                return Optional.of((inKey ? "key column " : "column ") + column.name() + " went from " + before.sql()
                        + " to " + column.type().sql());
            }
        }
        return Optional.empty();
    }

    /** Whether both lake formats read every value of the one type as the same value of the other, wider one. */
    public static boolean widens(DataType from, DataType to) {
        if (from instanceof DataType.Decimal narrow && to instanceof DataType.Decimal wide) {
            return narrow.scale() == wide.scale() && narrow.precision() < wide.precision();
        }
        return (from == Primitive.SMALLINT && (to == Primitive.INTEGER || to == Primitive.BIGINT))
                || (from == Primitive.INTEGER && to == Primitive.BIGINT)
                || (from == Primitive.REAL && to == Primitive.DOUBLE);
    }

    /** A value of the type, or of one that widens to it, in the type's own class. */
    public static @Nullable Object widen(@Nullable Object value, DataType type) {
        if (type == Primitive.BIGINT && value instanceof Integer number) {
            return number.longValue();
        }
        if (type == Primitive.DOUBLE && value instanceof Float number) {
            return number.doubleValue();
        }
        return value;
    }

    /** Whether the later schema has a new column in which older rows show something other than NULL. */
    public static boolean fills(TableSchema from, TableSchema to) {
        return to.columns().stream().anyMatch(column -> column.initial() != null && from.indexOf(column.id()) < 0);
    }

    private static List<Integer> ids(List<Column> columns) {
        return columns.stream().map(Column::id).toList();
    }
}
