package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.type.FlinkRows;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes a job's rows of a feed's changes. */
final class ChangeRows {
    private static final long MICROS_PER_MILLI = 1000;

    private final List<Column> fields;
    private final @Nullable Column shortened;
    private final @Nullable Column exact;
    private final boolean asInserts;
    private final FlinkRows converter;

    ChangeRows(Following following) {
        fields = following.fields();
        exact = following.exactTimes() ? following.face().rowTime() : null;
        shortened = following.exactTimes() ? null : following.eventTime();
        asInserts = following.face().form() == Face.Form.CHANGES;
        converter = new FlinkRows(fields, following.infinities());
    }

    /** A commit's row time. It is rounded up, so that a temporal join never sees a version before it began. */
    static long millisUp(long micros) {
        return millisDown(micros) + (micros % MICROS_PER_MILLI == 0 ? 0 : 1);
    }

    static long millisDown(long micros) {
        return Math.floorDiv(micros, MICROS_PER_MILLI);
    }

    void convert(Change change, Consumer<RowData> rows) {
        @Nullable Object[] before = change.before();
        @Nullable Object[] after = change.after();
        if (before != null) {
            rows.accept(row(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, before, change.micros()));
        }
        if (after != null) {
            rows.accept(row(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, after, change.micros()));
        }
    }

    private RowData row(RowKind kind, @Nullable Object[] stored, long micros) {
        @Nullable Object[] values = new Object[fields.size()];
        int next = 0;
        for (int index = 0; index < values.length; index++) {
            Column field = fields.get(index);
            values[index] = switch (field.id()) {
                case Face.CHANGE_TYPE -> changeType(kind);
                case Face.COMMIT_TIME -> micros;
                case Face.ROW_TIME -> field.equals(exact) ? micros : whole(micros, millisUp(micros));
                default -> value(field, stored[next++]);
            };
        }
        return converter.convert(asInserts ? RowKind.INSERT : kind, values);
    }

    private @Nullable Object value(Column field, @Nullable Object value) {
        if (shortened != null && field.id() == shortened.id() && value instanceof Long micros) {
            return whole(micros, millisDown(micros));
        }
        return value;
    }

    /** An infinity stays one. */
    private static long whole(long micros, long millis) {
        return Math.abs(micros) == Long.MAX_VALUE ? micros : millis * MICROS_PER_MILLI;
    }

    private static String changeType(RowKind kind) {
        return switch (kind) {
            case INSERT -> "insert";
            case UPDATE_BEFORE -> "update_before";
            case UPDATE_AFTER -> "update_after";
            case DELETE -> "delete";
        };
    }
}
