package io.streamhouse.storage.cut;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes back what a dead writer wrote past the last cut. Writing the same changes again over it would forge
 * before-images, so each key is given its first before-image instead, and the whole range is marked void.
 */
final class Undo {
    private static final int MOST_ROUNDS = 5;

    private final HotTable table;
    private final int chunkOffsets;

    /** Holds the keys of at most {@code chunkOffsets} records in memory. */
    Undo(HotTable table, int chunkOffsets) {
        this.table = table;
        this.chunkOffsets = chunkOffsets;
    }

    /** Returns a point at the end of the log that has the same rows as the given one. */
    TablePoint backTo(TablePoint point) {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            long end = table.endOffset();
            if (end == point.offset()) {
                return point;
            }
            if (end < point.offset()) {
                throw new LogLostException(
                        "the hot log ends at offset " + end + ", before the last cut's " + point.offset());
            }
            HotWriter writer = table.writer();
            long writes = 0;
            // Newest chunk first, so that for a key in several the oldest before-image is written last.
            for (long to = end; to > point.offset(); to -= chunkOffsets) {
                writes += restore(writer, new OffsetRange(Math.max(point.offset(), to - chunkOffsets), to));
            }
            long restored = writes == 0 ? end : writer.flush();
            // More writes than ours mean that the old writer still had some in flight.
            if (countWrites(new OffsetRange(end, restored)) == writes) {
                return voided(point, restored);
            }
        }
        throw new IllegalStateException("a fenced writer is still writing to generation " + point.generation());
    }

    private long restore(HotWriter writer, OffsetRange chunk) {
        Set<Key> seen = new HashSet<>();
        long[] writes = {0};
        table.read(chunk, record -> {
            Version version = record.version();
            if (record.kind() == LogRecord.Kind.UPDATE_AFTER || !seen.add(Key.of(table.schema(), version.values()))) {
                return;
            }
            if (record.kind() == LogRecord.Kind.INSERT) {
                // The tombstone makes sure that there is something to delete, so that every write leaves a record.
                @Nullable Object[] key = TableWriter.keyOnly(table.schema(), version.values());
                writer.upsert(new Version(key, version.position(), version.timeMicros(), version.epoch(), true));
                writer.delete(key);
                writes[0] += 2;
            } else {
                writer.upsert(version);
                writes[0] += 1;
            }
        });
        return writes[0];
    }

    private long countWrites(OffsetRange range) {
        long[] writes = {0};
        table.read(range, record -> writes[0] += record.kind() == LogRecord.Kind.UPDATE_BEFORE ? 0 : 1);
        return writes[0];
    }

    private TablePoint voided(TablePoint point, long end) {
        long start = table.startOffset();
        List<OffsetRange> voids = new ArrayList<>(point.voids());
        voids.removeIf(range -> range.to() < start);
        boolean adjacent = !voids.isEmpty() && voids.get(voids.size() - 1).to() == point.offset();
        voids.add(new OffsetRange(adjacent ? voids.remove(voids.size() - 1).from() : point.offset(), end));
        return new TablePoint(point.generation(), end, voids, point.revision());
    }
}
