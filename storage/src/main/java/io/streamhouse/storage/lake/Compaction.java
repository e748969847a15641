package io.streamhouse.storage.lake;

import io.streamhouse.catalog.tiering.MaintenanceCost;

/** One rewrite of some of a table's files. It is run, committed and closed, in that order; it may be closed early. */
public interface Compaction extends AutoCloseable {
    /** About how much {@link #run} reads. */
    long inputBytes();

    /** Writes the new files, on any thread, while the table's owner goes on committing. Ends soon if interrupted. */
    void run();

    /**
     * Puts the new files in place of the old, with the deletes that have arrived meanwhile. The table's rows and cut
     * stay as they are. Counts as a call on the {@link LakeTable}. Does nothing if the generation or the schema has changed.
     *
     * @return the cost of running and committing
     */
    MaintenanceCost commit();

    /** Gives up what was not committed. Counts as a call on the {@link LakeTable}, even a closed one; not during a run. */
    @Override
    void close();
}
