package io.streamhouse.storage.lake.paimon;

import org.apache.paimon.data.Timestamp;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.statistics.TruncateSimpleColStatsCollector;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeFamily;
import org.jspecify.annotations.Nullable;

/** One column's statistics for a manifest. Paimon's own way is to open each file again for its footer. */
final class ColumnBounds {
    private static final int TEXT_CHARACTERS = 16;

    private final DataField field;
    private @Nullable Object min;
    private @Nullable Object max;
    private long nulls;

    ColumnBounds(DataField field) {
        this.field = field;
    }

    /** Takes what {@link Values#store} gave. Lists and bytes have no bounds. */
    void add(@Nullable Object value) {
        if (value == null) {
            nulls++;
        } else if (value instanceof Comparable<?>) {
            @SuppressWarnings("unchecked") // A column's values are of one class.
            Comparable<Object> next = (Comparable<Object>) value;
            min = min == null || next.compareTo(min) < 0 ? value : min;
            max = max == null || next.compareTo(max) > 0 ? value : max;
        }
    }

    SimpleColStats exact() {
        return min != null && max != null && field.type().is(DataTypeFamily.TIMESTAMP)
                ? new SimpleColStats(Timestamp.fromMicros((Long) min), Timestamp.fromMicros((Long) max), nulls)
                : new SimpleColStats(min, max, nulls);
    }

    SimpleColStats truncated() {
        return new TruncateSimpleColStatsCollector(TEXT_CHARACTERS).convert(exact());
    }
}
