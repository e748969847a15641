package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.storage.cut.DivergedException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the log's row images into writes. */
final class ChangeApplier {
    private ChangeApplier() {}

    static void apply(RowMapping mapping, TableWriter writer, Message.Images images, Stamp stamp) {
        Message.Tuple before = images.before();
        Message.Tuple after = images.after();
        if (after == null) {
            writer.delete(mapping.row(requireNonNull(before).texts()), stamp);
            return;
        }
        @Nullable Object[] row = mapping.row(after.texts());
        if (images.kind() == 'I') {
            if (!after.unchanged().isEmpty()) {
                throw new DivergedException("an inserted row lacks a value");
            }
            writer.insert(row, stamp);
            return;
        }
        // The old image has the key whenever that changed or is itself a large value.
        @Nullable Object[] old = before == null ? row : mapping.row(before.texts());
        @Nullable Object[] stored = null;
        for (int index = after.unchanged().nextSetBit(0);
                index >= 0;
                index = after.unchanged().nextSetBit(index + 1)) {
            // A large value is never NULL, so a NULL here only means that the old image does not have it.
            if (old[index] == null && stored == null) {
                stored = writer.current(old);
            }
            row[index] = old[index] != null ? old[index] : requireNonNull(stored)[index];
        }
        writer.update(old, row, stamp);
    }

    /** For a change that a resumed copy may have seen. The copy has every row that outlived all such changes. */
    static void applyAgain(RowMapping mapping, TableWriter writer, Message.Images images, Stamp stamp) {
        Message.Tuple before = images.before();
        Message.Tuple after = images.after();
        if (after == null || after.unchanged().isEmpty()) {
            if (before != null) {
                writer.erase(mapping.row(before.texts()), stamp);
            }
            if (after != null) {
                writer.put(mapping.row(after.texts()), stamp);
            }
            return;
        }
        @Nullable Object[] row = mapping.row(after.texts());
        @Nullable Object[] old = before == null ? row : mapping.row(before.texts());
        List<Integer> key = mapping.schema().key();
        boolean moved = key.stream()
                .anyMatch(index -> !after.unchanged().get(index) && !Objects.deepEquals(old[index], row[index]));
        if (moved) {
            throw new DivergedException("a row with a large value changed its key while the copy was interrupted");
        }
        writer.find(old).ifPresent(stored -> {
            after.unchanged().stream().forEach(index -> row[index] = stored.values()[index]);
            writer.put(row, stamp);
        });
    }
}
