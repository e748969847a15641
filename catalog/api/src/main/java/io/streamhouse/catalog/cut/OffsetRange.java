package io.streamhouse.catalog.cut;

/** Changelog offsets from {@code from} up to, but without, {@code to}. */
public record OffsetRange(long from, long to) {
    public OffsetRange {
        if (from < 0 || to < from) {
            throw new IllegalArgumentException("not a range: " + from + " to " + to);
        }
    }
}
