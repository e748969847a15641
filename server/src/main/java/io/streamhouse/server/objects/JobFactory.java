package io.streamhouse.server.objects;

import io.streamhouse.catalog.service.store.ContinuousObject;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** Makes the jobs of one kind of object. Called from several threads. */
public interface JobFactory {
    /** The count that {@code sys.jobs} has a column for. */
    String LATE_ROWS = "late_rows";

    /** Adds how many entries of streams were trimmed before the job had read them, if any were. */
    static Map<String, Long> withMissedEntries(Map<String, Long> counts, long missed) {
        Map<String, Long> all = new TreeMap<>(counts);
        if (missed > 0) {
            all.put("missed_entries", missed);
        }
        return all;
    }

    /** Called before each start and restart, and may be slow. What it throws shows in {@code sys.jobs}. */
    JobGraph build(JobContext context);

    /** Figures for {@code sys.jobs}, by name. Must be quick. */
    default Map<String, Long> counts(ContinuousObject object) {
        return Map.of();
    }

    /** Told of each failure of the object's job, before it is started again. Must be quick. */
    default void failed(ContinuousObject object, Throwable failure) {}

    /**
     * Whether the next start should do without the checkpoints, which only a job may that can make its state again.
     *
     * @param failures how many there have been in a row, with this one
     */
    default boolean startsAfresh(Throwable failure, int failures) {
        return false;
    }
}
