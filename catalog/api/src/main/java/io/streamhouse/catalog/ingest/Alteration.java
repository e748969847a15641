package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change in place of a live table, which takes effect with a cut or not at all.
 *
 * @param schema as {@link IngestCatalog#evolve} returned it
 * @param notices replace the table's
 * @param memo replaces the connector's own description of the table, unless it is null
 */
public record Alteration(
        TableSchema schema, List<Notice> notices, @Nullable String memo) {
    public Alteration {
        notices = List.copyOf(notices);
    }
}
