package io.streamhouse.catalog.cut;

import org.jspecify.annotations.Nullable;

/**
 * What a lake table holds.
 *
 * @param location the table's own folder, as other engines would name it
 * @param warm the current snapshot
 * @param cold the newest compacted one, if there is one yet
 */
public record LakeState(
        String location, LakeSnapshot warm, @Nullable LakeSnapshot cold) {}
