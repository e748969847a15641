package io.streamhouse.catalog.ingest;

/** The system that a source reads. */
public enum SourceKind {
    POSTGRES,
    MYSQL,
    KAFKA,
    /** No other system: a schema whose tables users write, and whose writer lives in the server. */
    NATIVE
}
