package io.streamhouse.catalog.cut;

import java.util.List;

/**
 * Where one table stands in a cut: its rows are the result of its generation's changelog before {@code offset}.
 *
 * @param voids ascending ranges that were written past a cut and undone; they have no net effect and readers skip them
 * @param revision grows whenever the generation's schema changes in place
 */
public record TablePoint(long generation, long offset, List<OffsetRange> voids, int revision) {
    public TablePoint {
        voids = List.copyOf(voids);
    }

    /** Under the generation's first schema. */
    public TablePoint(long generation, long offset, List<OffsetRange> voids) {
        this(generation, offset, voids, 0);
    }
}
