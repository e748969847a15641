package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TablePoint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A source's latest cut, the last SYNC that it answers, and its connector's own note of where to resume. */
public record CutRecord(Cut cut, long synced, @Nullable String bookmark) {
    public static final CutRecord NONE = new CutRecord(Cut.NONE, 0, null);

    /** The same cut with other points. */
    public CutRecord withPoints(Map<Long, TablePoint> points) {
        return new CutRecord(new Cut(cut.sequence(), cut.position(), cut.timeMicros(), points), synced, bookmark);
    }
}
