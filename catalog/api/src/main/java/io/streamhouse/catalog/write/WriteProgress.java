package io.streamhouse.catalog.write;

import org.jspecify.annotations.Nullable;

/**
 * How far one writer of one table is.
 *
 * @param epoch counts the times that the writer was opened, so 1 says that the server knew nothing of it
 * @param sequence of the last batch that is stored, or 0
 * @param bookmark that batch's
 * @param completeMicros that batch's
 * @param point where the table stands now
 */
public record WriteProgress(
        long epoch,
        long sequence,
        @Nullable String bookmark,
        @Nullable Long completeMicros,
        WriteBatch.Point point) {}
