package io.streamhouse.catalog.tiering;

import io.streamhouse.catalog.history.Stretch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a volume of a table's history is yet to take in. Its cut's offset is a <em>mark</em>: marks count on through the changelogs of
 * all the table's generations, and the end of a generation takes one of its own.
 *
 * @param eventTimeId the id of the column at which versions begin, if they do not begin with their commits
 * @param pieces oldest first; the volume may have some of them already
 */
public record HistoryWork(@Nullable Integer eventTimeId, List<Piece> pieces) {
    /** A stretch whose generation has the mark {@code base} at offset 0. It has rows only if the generation has ended. */
    public record Piece(Stretch stretch, long base) {}
}
