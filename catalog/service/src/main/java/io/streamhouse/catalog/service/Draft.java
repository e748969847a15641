package io.streamhouse.catalog.service;

import io.streamhouse.catalog.service.store.ContinuousObject;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ContinuousObject} that is yet to be stored.
 *
 * @param definition a record, which is stored as JSON
 */
public record Draft(
        ContinuousObject.Kind kind,
        @Nullable String schema,
        String name,
        int format,
        Object definition,
        Set<Long> reads,
        long target,
        boolean everyWorkspace) {
    public Draft(
            ContinuousObject.Kind kind,
            @Nullable String schema,
            String name,
            int format,
            Object definition,
            Set<Long> reads) {
        this(kind, schema, name, format, definition, reads, 0, false);
    }

    /** For a table that it writes without keeping it. */
    public Draft withTarget(long tableId) {
        return new Draft(kind, schema, name, format, definition, reads, tableId, everyWorkspace);
    }

    public Draft systemWide() {
        return new Draft(kind, schema, name, format, definition, reads, target, true);
    }

    @Override
    public String toString() {
        return kind.words() + " " + name;
    }
}
