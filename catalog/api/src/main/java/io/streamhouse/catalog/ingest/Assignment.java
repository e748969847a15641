package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.table.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a new writer needs to carry on after the last cut. */
public record Assignment(
        Writer writer, SourceSpec source, Cut cut, @Nullable String bookmark, List<Captured> tables) {
    /** A table, and what its connector last stored with {@link IngestCatalog#describe}. */
    public record Captured(Table table, @Nullable String memo) {}
}
