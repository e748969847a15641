package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.cut.TablePoint;

/**
 * How far a copy has come: enough for another writer to carry it on.
 *
 * @param point where its hot table stood, with {@code rows} rows copied
 * @param memo the table's mapping
 * @param cursor the connector's own word for the first snapshot, and for the rows that are still to be read
 */
public record Checkpoint(TablePoint point, long rows, String memo, String cursor) {}
