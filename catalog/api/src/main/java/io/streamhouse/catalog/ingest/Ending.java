package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.TableSchema;

/**
 * The end of a generation that the next one follows without a gap, as at a TRUNCATE. It need never have been in a cut.
 *
 * @param point where its changelog ends, which is durable
 * @param timeMicros of the commit that ended it
 */
public record Ending(long tableId, TableSchema schema, TablePoint point, long timeMicros) {}
