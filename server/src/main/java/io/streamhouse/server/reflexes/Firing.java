package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One time that a reflex fired.
 *
 * @param number counts the reflex's firings from 1
 * @param branch that of the reflex's position, since numbers are used again after a restore
 * @param row the one that met the condition, or the last before the absence
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared or shared.
record Firing(
        long number, long branch, long micros, @Nullable Object[] row) {
    /** What a firing has before the values of its row. */
    static final List<Column> OWN_COLUMNS = List.of(
            new Column(Column.NEW, "reflex", DataType.Primitive.VARCHAR),
            new Column(Column.NEW, "fired_at", DataType.Primitive.TIMESTAMPTZ),
            new Column(Column.NEW, "firing_id", DataType.Primitive.VARCHAR));

    String id(Reflex reflex) {
        return reflex.id() + (branch == 0 ? "" : "-" + Long.toHexString(branch)) + "-" + number;
    }

    List<@Nullable Object> values(Reflex reflex) {
        List<@Nullable Object> values = new ArrayList<>(List.of(reflex.name(), micros, id(reflex)));
        values.addAll(Arrays.asList(row));
        return values;
    }
}
