package io.streamhouse.server.derived;

import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.sql.syntax.Emit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a derived stream or a streaming table in the catalog.
 *
 * @param key empty for a stream
 * @param rowTime the column that follows the job's watermark, if one does
 */
record Derivation(
        Query query,
        List<String> key,
        List<String> columns,
        Changes changes,
        @Nullable String rowTime) {
    static final int FORMAT = 1;

    /**
     * All that it takes to plan it.
     *
     * @param text rewritten for Flink, but for {@code NOT FOLLOWED BY}
     * @param schema of the names that have none
     * @param tableOptions the Flink connector's, for every table
     * @param settings Flink's
     */
    record Query(
            String text,
            @Nullable String schema,
            Emit emit,
            Map<String, String> tableOptions,
            Map<String, String> settings) {
        Query withText(String next) {
            return new Query(next, schema, emit, tableOptions, settings);
        }
    }

    /** What may happen to a row of the result. The names are stored. */
    enum Changes {
        NONE,
        REPLACED,
        REMOVED
    }

    static Derivation of(ContinuousObject object) {
        return object.read(Derivation.class, FORMAT);
    }

    boolean isStream() {
        return key.isEmpty();
    }

    /** Whether the stream has a last column that marks the rows that are taken back. */
    boolean showsRetractions() {
        return isStream() && changes == Changes.REMOVED;
    }
}
