package io.streamhouse.storage.row;

import org.jspecify.annotations.Nullable;

/**
 * One version of a row, and the commit that made it.
 *
 * @param values in the order of the schema; nobody changes them once the version is made
 * @param epoch of the writer that wrote it
 * @param tombstone marks the version written just before a delete, which gives the delete its own position and time; only
 *     its key columns have values
 */
@SuppressWarnings("ArrayRecordComponent") // Copying every row would cost more than it protects.
public record Version(@Nullable Object[] values, long position, long timeMicros, long epoch, boolean tombstone) {}
