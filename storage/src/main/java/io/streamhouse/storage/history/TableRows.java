package io.streamhouse.storage.history;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.nio.file.Path;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows without a query engine. What does not fit in {@code memoryBytes} goes to {@code scratch}. */
public record TableRows(Lake lake, HotStore hot, Path scratch, long memoryBytes) {
    private static final byte GONE = 1;

    /** The plan's rows, in its schema and in the order of the key. Close the stream. */
    public Stream<RowChange> of(ReadPlan plan, Runnable checkCancelled) {
        return read(plan.table().lake(), plan.lake(), plan.tail(), plan.schema(), checkCancelled);
    }

    /** The same of a lake snapshot alone. */
    public Stream<RowChange> of(LakeTarget target, LakeSnapshot snapshot, Runnable checkCancelled) {
        return read(target, snapshot, null, snapshot.schema(), checkCancelled);
    }

    private Stream<RowChange> read(
            LakeTarget target,
            @Nullable LakeSnapshot snapshot,
            ReadPlan.@Nullable Tail tail,
            TableSchema schema,
            Runnable checkCancelled) {
        RowCodec codec = new RowCodec(TimedRows.schema(schema));
        SpillingSorter sorter = new SpillingSorter(scratch, memoryBytes);
        try {
            if (snapshot != null) {
                Projection projection = Projection.between(snapshot.schema(), schema);
                lake.read(target, snapshot, (stored, micros) -> {
                    checkCancelled.run();
                    @Nullable Object[] row = projection.apply(stored);
                    sorter.add(Key.of(schema, row).bytes(), codec.encode((byte) 0, TimedRows.of(row, micros)));
                });
            }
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
            return lastRows(sorter, codec, checkCancelled).onClose(sorter::close);
        } catch (RuntimeException | Error e) {
            sorter.close();
            throw e;
        }
    }

    /** Each key's last entry, unless it has flags. The entries hold {@link TimedRows}. */
    public static Stream<RowChange> lastRows(SpillingSorter sorter, RowCodec codec, Runnable checkCancelled) {
        return StreamSupport.stream(
                        Spliterators.spliteratorUnknownSize(sorter.lastOfEachKey(), Spliterator.ORDERED), false)
                .filter(entry -> RowCodec.flags(entry.value()) == 0)
                .map(entry -> {
                    checkCancelled.run();
                    @Nullable Object[] row = codec.decode(entry.value());
                    return new RowChange(
                            Key.wrap(entry.key()), false, TimedRows.values(row), false, TimedRows.timeMicros(row));
                });
    }
}
