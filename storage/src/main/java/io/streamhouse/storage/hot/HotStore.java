package io.streamhouse.storage.hot;

import io.streamhouse.catalog.table.Generation;
import java.util.Set;

/** The hot tier: one keyed table, with one ordered changelog, per generation. Safe to share between threads. */
public interface HotStore extends AutoCloseable {
    /** Returns once the table can be written. Does nothing if it exists. */
    void create(Generation generation);

    /** Does nothing if there is no such table. */
    void drop(long generationId);

    Set<Long> generations();

    /**
     * Says that nobody will read the changelog before this offset again, so that its space can be freed. The store may
     * keep more, may free it later, and may forget the call when it restarts. The rows stay. Cheap, and does nothing if
     * there is no such table.
     */
    default void trim(long generationId, long offset) {}

    /** The table as seen with the generation's schema: rows written under an earlier one are projected to it. Cheap, and needs no closing. */
    HotTable table(Generation generation);

    @Override
    void close();
}
