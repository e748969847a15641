package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Something that a user has defined over tables, and that mostly has a job.
 *
 * @param workspace {@link #EVERY_WORKSPACE} for one that all can use
 * @param format of the definition, counted for each kind alone
 * @param definition JSON, which may hold a password
 * @param reads the ids of the tables and objects that it needs
 * @param target the id of the table that it writes, or 0
 * @param ready false while the table that it keeps is being made
 */
public record ContinuousObject(
        long id,
        String workspace,
        String owner,
        Kind kind,
        @Nullable String schema,
        String name,
        int format,
        String definition,
        Set<Long> reads,
        long target,
        boolean ready) {
    public static final String EVERY_WORKSPACE = "";

    /** The names are stored. */
    public enum Kind {
        MATERIALIZED_VIEW,
        DERIVED_STREAM,
        STREAMING_TABLE,
        FUNCTION,
        REFLEX,
        SINK;

        /** Whether the target has the object's name, is written by its job alone, and goes with it. */
        public boolean keepsTarget() {
            return this == MATERIALIZED_VIEW || this == DERIVED_STREAM || this == STREAMING_TABLE;
        }

        /** As in a sentence. */
        public String words() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public ContinuousObject {
        reads = Set.copyOf(reads);
    }

    /** The definition, unless a newer build wrote it. */
    public <T> T read(Class<T> type, int newestFormat) {
        if (format > newestFormat) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The " + this + " is defined in format " + format + ", and this build reads up to " + newestFormat,
                    "Run the newer Streamhouse that wrote it.");
        }
        return Json.read(definition, type);
    }

    /** Whom its job reads and writes as. */
    public Principal principal() {
        return new Principal(owner, workspace, id);
    }

    public boolean keeps(long tableId) {
        return kind.keepsTarget() && target == tableId;
    }

    /** Whether it cannot be without that table or object, which is not its own. */
    public boolean needs(long otherId) {
        return reads.contains(otherId) || (!kind.keepsTarget() && target == otherId);
    }

    public String fullName() {
        return schema == null ? name : schema + "." + name;
    }

    public ContinuousObject keeping(long tableId) {
        return new ContinuousObject(id, workspace, owner, kind, schema, name, format, definition, reads, tableId, true);
    }

    @Override
    public String toString() {
        return kind.words() + " " + fullName();
    }
}
