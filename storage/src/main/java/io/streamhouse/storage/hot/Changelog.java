package io.streamhouse.storage.hot;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.storage.row.Version;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a changelog as the cuts describe it: up to a point, without the void ranges, in whole changes. */
public final class Changelog {
    /**
     * One key's step from one version to the next. An insert has no {@code before}; the {@code after} of a delete is a
     * tombstone.
     *
     * @param offset of the record that holds {@code after}
     */
    public record Change(long offset, @Nullable Version before, Version after) {}

    private Changelog() {}

    /** Gives the changes from an earlier cut's offset to a point, in order. */
    public static void read(HotTable table, long from, TablePoint to, Consumer<Change> changes) {
        long start = from;
        for (OffsetRange skipped : to.voids()) {
            if (skipped.to() > start) {
                readWhole(table, start, Math.min(skipped.from(), to.offset()), changes);
                start = skipped.to();
            }
        }
        readWhole(table, start, to.offset(), changes);
    }

    private static void readWhole(HotTable table, long from, long to, Consumer<Change> changes) {
        if (from >= to) {
            return;
        }
        @Nullable Version[] before = new Version[1];
        table.read(new OffsetRange(from, to), record -> {
            switch (record.kind()) {
                case INSERT -> changes.accept(new Change(record.offset(), null, record.version()));
                case UPDATE_BEFORE -> before[0] = record.version();
                case UPDATE_AFTER ->
                    changes.accept(new Change(record.offset(), requireNonNull(before[0]), record.version()));
                case DELETE -> {
                    // Its tombstone has said it all, unless a fenced writer's late delete took the row.
                    if (!record.version().tombstone()) {
                        Version gone = record.version();
                        changes.accept(new Change(
                                record.offset(),
                                gone,
                                new Version(gone.values(), gone.position(), gone.timeMicros(), gone.epoch(), true)));
                    }
                }
            }
        });
    }
}
