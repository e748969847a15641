package io.streamhouse.catalog.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns rows of a schema into rows of one that it {@linkplain Evolution evolved} to. Immutable. */
public final class Projection {
    private final List<Column> columns;
    private final int[] sources;
    private final @Nullable Object[] initials;

    private Projection(TableSchema from, TableSchema to) {
        columns = to.columns();
        sources = columns.stream().mapToInt(each -> from.indexOf(each.id())).toArray();
        initials = columns.stream().map(Column::initialValue).toArray();
    }

    public static Projection between(TableSchema from, TableSchema to) {
        return new Projection(from, to);
    }

    public @Nullable Object[] apply(@Nullable Object[] row) {
        @Nullable Object[] next = new Object[sources.length];
        for (int index = 0; index < next.length; index++) {
            next[index] = sources[index] < 0
                    ? initials[index]
                    : Evolution.widen(row[sources[index]], columns.get(index).type());
        }
        return next;
    }
}
