package io.streamhouse.storage.lake;

import io.streamhouse.storage.row.Key;
import org.jspecify.annotations.Nullable;

/**
 * The net change of one key between two cuts.
 *
 * @param existed whether the key had a row at the first cut
 * @param values its row at the second cut; of a deleted row, only the key columns have values
 * @param deleted whether the key has no row at the second cut; then it had one at the first
 */
@SuppressWarnings("ArrayRecordComponent") // Copying every row would cost more than it protects.
public record RowChange(Key key, boolean existed, @Nullable Object[] values, boolean deleted) {}
