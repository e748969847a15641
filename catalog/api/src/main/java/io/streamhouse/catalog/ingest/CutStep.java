package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.cut.TablePoint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The step from one cut to the next.
 *
 * @param sequence of the new cut, one more than the last
 * @param synced the last SYNC whose marker lies at or before this cut
 * @param changed the tables whose point is new; one that was being copied becomes live
 * @param bookmark where reading resumes, for a source that needs more than a position to say so
 * @param altered the tables, among the changed ones, that have another schema from this cut on
 * @param ended the generations that have been replaced since the last cut, in that order
 */
public record CutStep(
        long sequence,
        long position,
        long timeMicros,
        long synced,
        Map<Long, TablePoint> changed,
        @Nullable String bookmark,
        Map<Long, Alteration> altered,
        List<Ending> ended) {
    public CutStep(
            long sequence,
            long position,
            long timeMicros,
            long synced,
            Map<Long, TablePoint> changed,
            @Nullable String bookmark) {
        this(sequence, position, timeMicros, synced, changed, bookmark, Map.of(), List.of());
    }
}
