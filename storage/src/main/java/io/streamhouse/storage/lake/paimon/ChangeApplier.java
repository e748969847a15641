package io.streamhouse.storage.lake.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Puts one commit's row changes into the next snapshot: new rows into new files, old ones into deletion vectors. */
final class ChangeApplier {
    private static final int LOOKUP_BYTES = 8 << 20;
    private static final int BYTES_PER_KEY = 48;

    private final Place place;
    private final Shape shape;
    private final NextSnapshot next;
    private final Consumer<MaintenanceCost> costs;
    private final List<LiveFile> newestFirst;

    ChangeApplier(Place place, Shape shape, NextSnapshot next, Consumer<MaintenanceCost> costs) {
        this.place = place;
        this.shape = shape;
        this.next = next;
        this.costs = costs;
        this.newestFirst = next.parentFiles().stream()
                .sorted(Comparator.comparingLong(file -> -file.span().sequence()))
                .toList();
    }

    void apply(Iterator<RowChange> changes, RunWriter run) throws IOException {
        RowCodec codec = new RowCodec(TimedRows.schema(shape.schema()));
        try (SpillingSorter partitions =
                new SpillingSorter(place.warehouse().scratch(), place.limits().sortBytes())) {
            Key last = null;
            while (changes.hasNext()) {
                List<Key> keys = new ArrayList<>();
                for (long bytes = 0; bytes < LOOKUP_BYTES && changes.hasNext(); ) {
                    RowChange change = changes.next();
                    if (last != null && change.key().compareTo(last) <= 0) {
                        throw new IllegalArgumentException("the changes of a commit must ascend by key");
                    }
                    last = change.key();
                    // Also a key that is said to be new, so that no key can ever have two rows.
                    keys.add(last);
                    bytes += BYTES_PER_KEY + last.bytes().length;
                    if (!change.deleted() && shape.isPartitioned()) {
                        Object partition = shape.partitionValue(change.values());
                        byte[] group = partition == null ? new byte[0] : ("=" + partition).getBytes(UTF_8);
                        partitions.add(group, codec.encode((byte) 0, change.timed()));
                    } else if (!change.deleted()) {
                        run.add(last, change.timed());
                    }
                }
                deleteOldRows(keys);
            }
            Iterator<SpillingSorter.Entry> grouped = partitions.sorted();
            while (grouped.hasNext()) {
                @Nullable Object[] row = codec.decode(grouped.next().value());
                run.add(Key.of(shape.schema(), row), row);
            }
        }
        run.finish().forEach(next::add);
    }

    private void deleteOldRows(List<Key> keys) throws IOException {
        BitSet unfound = new BitSet();
        unfound.set(0, keys.size());
        for (LiveFile file : newestFirst) {
            int found = Collections.binarySearch(keys, file.span().first());
            int first = unfound.nextSetBit(found < 0 ? -found - 1 : found);
            if (first < 0 || keys.get(first).compareTo(file.span().last()) > 0) {
                continue;
            }
            RoaringBitmap dead = next.deletedRows(file);
            RoaringBitmap dying = new RoaringBitmap();
            place.finder()
                    .search(
                            place.shapeOf(file),
                            file,
                            keys,
                            unfound,
                            (key, row) -> {
                                if (!dead.contains(row)) {
                                    dying.add(row);
                                    unfound.clear(key);
                                }
                            },
                            costs);
            next.delete(file, dying);
        }
    }
}
