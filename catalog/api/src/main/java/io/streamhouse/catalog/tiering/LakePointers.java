package io.streamhouse.catalog.tiering;

import org.jspecify.annotations.Nullable;

/** The atomic step of a lake commit: one string per lake table, changed by compare-and-set. */
public interface LakePointers {
    @Nullable
    String pointer(long lakeId);

    /**
     * Replaces the pointer, durably.
     *
     * @return false, having changed nothing, if it was not {@code expected} or the lake table has been retired
     * @throws RuntimeException if the outcome is unknown
     */
    boolean swapPointer(long lakeId, @Nullable String expected, String next);
}
