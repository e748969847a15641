package io.streamhouse.catalog.ingest;

import java.util.Map;

/**
 * What a running writer is asked to do.
 *
 * @param sync counts the SYNC statements; a cut answers one by naming it in {@link CutStep#synced}
 * @param recopy generations, or 0 for a table without one, by table id, that are to be replaced by a new copy
 * @param idleCutMillis the longest time between two cuts of an idle source
 * @param copyRowsPerSecond the most for all its copies together, or 0 for no limit
 */
public record Orders(long sync, Map<Long, Long> recopy, long idleCutMillis, long copyRowsPerSecond) {
    /** Equal to no orders that the catalog gives. */
    public static final Orders NONE = new Orders(-1, Map.of(), 0, 0);
}
