package io.streamhouse.storage.cut;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A hot table as its one writer reads it. Fluss cannot keep a fenced writer out, so after each lookup this checks that the log ends
 * where the writer's own writes do, and otherwise throws {@link ForeignWriteException}.
 */
public record UndisturbedTable(HotTable table, LongSupplier ownEnd) implements HotTable {
    private <T> T checked(T found) {
        if (table.endOffset() != ownEnd.getAsLong()) {
            throw new ForeignWriteException("another writer wrote after offset " + ownEnd.getAsLong());
        }
        return found;
    }

    @Override
    public @Nullable Version lookup(@Nullable Object[] row) {
        return lookupAll(Collections.singletonList(row)).get(0);
    }

    @Override
    public List<@Nullable Version> lookupAll(List<@Nullable Object[]> rows) {
        return checked(table.lookupAll(rows));
    }

    @Override
    public BitSet contains(List<Key> keys) {
        return checked(table.contains(keys));
    }

    @Override
    public TableSchema schema() {
        return table.schema();
    }

    @Override
    public long startOffset() {
        return table.startOffset();
    }

    @Override
    public long endOffset() {
        return table.endOffset();
    }

    @Override
    public void read(OffsetRange range, Consumer<LogRecord> records) {
        table.read(range, records);
    }

    @Override
    public HotWriter writer() {
        return table.writer();
    }
}
