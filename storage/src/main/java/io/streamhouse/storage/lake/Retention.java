package io.streamhouse.storage.lake;

import java.time.Instant;
import java.util.Set;

/**
 * Which snapshots to keep, besides the warm and the cold one.
 *
 * @param pinned those that running queries read
 * @param replacedAfter also those that were still current at this time or later, for outside engines
 * @param maxSnapshots but of those only this many, the newest
 */
public record Retention(Set<Long> pinned, Instant replacedAfter, int maxSnapshots) {
    public Retention {
        pinned = Set.copyOf(pinned);
    }
}
