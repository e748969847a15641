package io.streamhouse.catalog.cut;

import com.fasterxml.jackson.annotation.JsonInclude;

/** One table's part of a {@link Cut}, as stored in a lake snapshot. */
public record TableCut(
        long sequence,
        long position,
        long timeMicros,
        long generation,
        long offset,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int revision) {
    /** Under the generation's first schema. */
    public TableCut(long sequence, long position, long timeMicros, long generation, long offset) {
        this(sequence, position, timeMicros, generation, offset, 0);
    }

    /** Whether the table has the same rows here as at the point. */
    public boolean reaches(TablePoint point) {
        return generation == point.generation() && offset == point.offset() && revision == point.revision();
    }
}
