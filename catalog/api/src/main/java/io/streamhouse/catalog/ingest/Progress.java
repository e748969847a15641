package io.streamhouse.catalog.ingest;

import java.util.List;
import java.util.Map;

/**
 * How a writer is getting on, for people to read.
 *
 * @param copies by table id
 * @param notices about the source as a whole
 */
public record Progress(Map<Long, Copy> copies, List<String> notices) {
    public static final Progress NONE = new Progress(Map.of(), List.of());

    /** One table's copy. The estimate is the source's own. */
    public record Copy(long copiedRows, long estimatedRows) {}
}
