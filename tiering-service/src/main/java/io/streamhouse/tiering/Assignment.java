package io.streamhouse.tiering;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.tiering.TieringWork;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog last said of one table.
 *
 * @param seenAt when, on the {@link Agenda}'s clock
 */
record Assignment(TieringWork.Item item, long seenAt) {
    /** Whether it has changes that the snapshot lacks. An item may also be older than what has been committed. */
    boolean isAheadOf(@Nullable LakeSnapshot snapshot) {
        return isNewGenerationFor(snapshot)
                || (item.cut().generation() == requireNonNull(snapshot).cut().generation()
                        && (item.cut().offset() > snapshot.cut().offset()
                                || item.cut().revision() > snapshot.cut().revision()));
    }

    boolean isNewGenerationFor(@Nullable LakeSnapshot snapshot) {
        return snapshot == null || item.cut().generation() > snapshot.cut().generation();
    }

    /** Where in the changelog the changes start that the snapshot lacks. */
    long offsetAfter(@Nullable LakeSnapshot snapshot) {
        return snapshot == null || isNewGenerationFor(snapshot)
                ? 0
                : snapshot.cut().offset();
    }
}
