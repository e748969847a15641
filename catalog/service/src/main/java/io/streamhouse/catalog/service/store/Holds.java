package io.streamhouse.catalog.service.store;

/**
 * What the one running erasure has made or is holding still; 0 is none. Never stored, so that a crash lets go of it all.
 *
 * @param generationId a hot table that it is filling
 * @param sourceId a source that is to have no writer
 * @param tableId a table whose history is not to be written
 * @param lakeId a lake table that it is filling
 */
public record Holds(long generationId, long sourceId, long tableId, long lakeId) {
    public static final Holds NONE = new Holds(0, 0, 0, 0);
}
