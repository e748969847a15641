package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TablePoint;
import java.util.Map;

/** A source's latest cut, and the last SYNC that it answers. */
public record CutRecord(Cut cut, long synced) {
    public static final CutRecord NONE = new CutRecord(Cut.NONE, 0);

    /** The same cut with other points. */
    public CutRecord withPoints(Map<Long, TablePoint> points) {
        return new CutRecord(new Cut(cut.sequence(), cut.position(), cut.timeMicros(), points), synced);
    }
}
