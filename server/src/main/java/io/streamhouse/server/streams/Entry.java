package io.streamhouse.server.streams;

import org.jspecify.annotations.Nullable;

/**
 * One entry of a stream.
 *
 * @param number counts the stream's entries from 1, without gaps
 * @param timeMicros of the commit that appended it
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record Entry(
        long number, StreamId id, long timeMicros, @Nullable Object[] row) {}
