package io.streamhouse.storage.hot;

import io.streamhouse.storage.row.Version;

/** One record of a hot table's changelog. */
public record LogRecord(long offset, Kind kind, Version version) {
    /** An update is two records in a row. {@code UPDATE_BEFORE} and {@code DELETE} carry the version that was there. */
    public enum Kind {
        INSERT,
        UPDATE_BEFORE,
        UPDATE_AFTER,
        DELETE
    }
}
