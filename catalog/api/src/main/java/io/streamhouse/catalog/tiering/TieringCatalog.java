package io.streamhouse.catalog.tiering;

import io.streamhouse.catalog.cut.LakeState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the tiering job needs of the catalog. Safe to share between threads. */
public interface TieringCatalog extends LakePointers {
    /**
     * The work as it stands. Returns at once if its {@link TieringWork#urgency} is no longer {@code knownUrgency}, and
     * otherwise after {@code waitMillis}.
     */
    TieringWork awaitWork(long knownUrgency, long waitMillis);

    /**
     * Says what a lake table now holds, after every change to it and once on opening it. Queries are planned on the
     * newest state reported: a late report of an older one is ignored. Clears the table's failure.
     *
     * @return the snapshots that running queries still read; they and the reported ones must not be expired
     */
    List<Long> reportLake(long lakeId, LakeState state);

    /** Says why a lake table cannot be advanced, for the system tables. */
    void reportFailure(long lakeId, String error);

    /**
     * Says that the hot log no longer reaches back to the lake's cut, so that the table is copied again, unless it is a topic's. It is
     * ignored if the lake table has gone on or been retired: the caller has then missed only what nobody needs.
     *
     * @param state what the caller takes the lake table to hold
     */
    void reportLogLost(long lakeId, @Nullable LakeState state, long generationId);

    /** Adds to the account of what a lake table has cost. */
    void reportCost(long lakeId, MaintenanceCost cost);

    /** Says that every file of a retired lake table has been deleted. */
    void reportPurged(long lakeId);
}
