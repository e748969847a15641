package io.streamhouse.catalog.service.store;

import java.util.Map;

/**
 * One time that the catalog went back to a backup. What had happened since that backup never did, but readers elsewhere may have
 * seen it, and its ids and offsets are used again. So each restore begins a branch, which feed positions name.
 *
 * @param label tells it from other restores, of the same backup too
 * @param from the branch that the backup was made on; the first is 0
 * @param lastId the last that the backup had given out
 * @param cutMicros the time of each source's last cut in the backup, by the source's id
 */
public record Restore(String label, long from, long branch, long lastId, Map<Long, Long> cutMicros) {
    public Restore {
        cutMicros = Map.copyOf(cutMicros);
    }
}
