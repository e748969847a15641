package io.streamhouse.storage.history;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.RowCodec;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a read plan without a query engine. What does not fit in {@code memoryBytes} goes to {@code scratch}. */
public record TableRows(Lake lake, HotStore hot, Path scratch, long memoryBytes) {
    private static final byte GONE = 1;

    /** Gives each row, in the plan's schema and in the order of the key, with the time of its commit. */
    public void read(ReadPlan plan, Runnable checkCancelled, ObjLongConsumer<@Nullable Object[]> rows) {
        TableSchema schema = plan.schema();
        RowCodec codec = new RowCodec(TimedRows.schema(schema));
        try (SpillingSorter sorter = new SpillingSorter(scratch, memoryBytes)) {
            LakeSnapshot snapshot = plan.lake();
            if (snapshot != null) {
                Projection projection = Projection.between(snapshot.schema(), schema);
                lake.read(plan.table().lake(), snapshot, (stored, micros) -> {
                    checkCancelled.run();
                    @Nullable Object[] row = projection.apply(stored);
                    sorter.add(Key.of(schema, row).bytes(), codec.encode((byte) 0, TimedRows.of(row, micros)));
                });
            }
            ReadPlan.Tail tail = plan.tail();
            if (tail != null) {
                Changelog.read(hot.table(tail.generation()), tail.from(), tail.to(), change -> {
                    checkCancelled.run();
                    Version after = change.after();
                    sorter.add(
                            Key.of(schema, after.values()).bytes(),
                            after.tombstone()
                                    ? new byte[] {GONE}
                                    : codec.encode((byte) 0, TimedRows.of(after.values(), after.timeMicros())));
                });
            }
            for (Iterator<SpillingSorter.Entry> last = sorter.lastOfEachKey(); last.hasNext(); ) {
                checkCancelled.run();
                byte[] encoded = last.next().value();
                if (RowCodec.flags(encoded) != GONE) {
                    @Nullable Object[] row = codec.decode(encoded);
                    rows.accept(TimedRows.values(row), TimedRows.timeMicros(row));
                }
            }
        }
    }
}
