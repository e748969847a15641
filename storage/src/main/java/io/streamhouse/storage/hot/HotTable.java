package io.streamhouse.storage.hot;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One generation's rows and changelog. Safe to share between threads. No call blocks for ever. */
public interface HotTable {
    TableSchema schema();

    /** The first offset that is still kept. */
    long startOffset();

    /** The offset after the last acknowledged write. */
    long endOffset();

    /**
     * Gives every record of the range, in order, on the caller's thread and in bounded memory. Offsets that hold no
     * record are passed over.
     *
     * @throws LogLostException if the start of the range is no longer kept
     */
    void read(OffsetRange range, Consumer<LogRecord> records);

    /**
     * Gives the records from an offset to the last acknowledged write, unless that is before the offset or more than so many after it.
     * To be called just after a lookup, which shows that the table is open.
     */
    default boolean readToEnd(long from, long mostOffsets, Consumer<LogRecord> records) {
        long end = endOffset();
        if (end < from || end - from > mostOffsets) {
            return false;
        }
        read(new OffsetRange(from, end), records);
        return true;
    }

    /** The newest version stored for the row's key, which may be past any cut. */
    @Nullable
    Version lookup(@Nullable Object[] row);

    /** Which of the keys, by their place in the list, have a version stored. */
    BitSet contains(List<Key> keys);

    /** As {@link #lookup} for each of the rows, in one request. */
    default List<@Nullable Version> lookupAll(List<@Nullable Object[]> rows) {
        return rows.stream().<@Nullable Version>map(this::lookup).toList();
    }

    HotWriter writer();
}
