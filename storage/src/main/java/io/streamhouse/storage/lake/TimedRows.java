package io.streamhouse.storage.lake;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as the lakes' files hold them: the schema's values, and then the {@link LakeScan#COMMIT_TIME_COLUMN}. */
public final class TimedRows {
    private static final Column TIME =
            new Column(LakeScan.COMMIT_TIME_FIELD_ID, LakeScan.COMMIT_TIME_COLUMN, DataType.Primitive.BIGINT);

    private TimedRows() {}

    public static TableSchema schema(TableSchema schema) {
        List<Column> columns = new ArrayList<>(schema.columns());
        columns.add(TIME);
        return new TableSchema(columns, schema.key());
    }

    public static @Nullable Object[] of(@Nullable Object[] values, long timeMicros) {
        @Nullable Object[] row = Arrays.copyOf(values, values.length + 1, Object[].class);
        row[values.length] = timeMicros;
        return row;
    }

    public static @Nullable Object[] values(@Nullable Object[] timed) {
        return Arrays.copyOf(timed, timed.length - 1);
    }

    public static long timeMicros(@Nullable Object[] timed) {
        return (Long) requireNonNull(timed[timed.length - 1]);
    }
}
