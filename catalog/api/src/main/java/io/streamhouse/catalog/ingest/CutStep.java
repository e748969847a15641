package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.cut.TablePoint;
import java.util.Map;

/**
 * The step from one cut to the next.
 *
 * @param sequence of the new cut, one more than the last
 * @param synced the last SYNC whose marker lies at or before this cut
 * @param changed the tables whose point is new; one that was being copied becomes live
 */
public record CutStep(long sequence, long position, long timeMicros, long synced, Map<Long, TablePoint> changed) {}
