package io.streamhouse.catalog.cut;

/** One table's part of a {@link Cut}, as stored in a lake snapshot. */
public record TableCut(long sequence, long position, long timeMicros, long generation, long offset) {
    /** Whether the table has the same rows here as at the point. */
    public boolean reaches(TablePoint point) {
        return generation == point.generation() && offset == point.offset();
    }
}
