package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.service.store.CatalogStore;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Named texts that a writer keeps with a table, and changes together with a cut or not at all. They go with the table.
 * There may be many, so they are in no image.
 */
public final class Notes {
    private final CatalogStore store;
    private final IngestRules ingest;

    Notes(CatalogStore store, Vitals vitals) {
        this.store = store;
        ingest = new IngestRules(store, vitals);
    }

    /** Those whose names start with the prefix, in no order. */
    public Map<String, String> of(long tableId, String prefix) {
        return store.notes(tableId, prefix);
    }

    /** Makes the next cut, with changes to the notes of tables, by id. Null removes a note. */
    public void publish(Writer writer, CutStep step, Map<Long, Map<String, @Nullable String>> changes) {
        ingest.publish(writer, step, edit -> changes.forEach(edit::note));
    }
}
