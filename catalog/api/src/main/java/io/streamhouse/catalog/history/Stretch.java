package io.streamhouse.catalog.history;

import io.streamhouse.catalog.read.ReadPlan;
import org.jspecify.annotations.Nullable;

/**
 * The versions of one generation that history's lake tables lack: those that a part of its changelog replaced, and its last rows.
 *
 * @param changes the part of the changelog, which may be empty
 * @param rows the generation's rows at the end of that part; null if they are another stretch's to give
 * @param startMicros no version of the generation begins earlier, whatever its commit time says
 * @param endMicros when the generation ended, and its last rows with it; null for the present one
 */
public record Stretch(
        ReadPlan.Tail changes,
        @Nullable ReadPlan rows,
        long startMicros,
        @Nullable Long endMicros) {}
