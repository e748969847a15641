package io.streamhouse.storage.history;

import org.jspecify.annotations.Nullable;

/**
 * A version that is no longer its key's current one.
 *
 * @param values in the order of its generation's schema
 * @param toMicros null for a version with an event time that was not deleted: it ends where the key's next one begins
 * @param replacedMicros the time of the commit that replaced it, from which its retention counts
 */
@SuppressWarnings("ArrayRecordComponent") // Copying every row would cost more than it protects.
public record PastVersion(
        @Nullable Object[] values,
        long fromMicros,
        @Nullable Long toMicros,
        long replacedMicros) {}
