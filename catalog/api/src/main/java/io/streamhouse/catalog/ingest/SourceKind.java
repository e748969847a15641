package io.streamhouse.catalog.ingest;

/** The system that a source reads. */
public enum SourceKind {
    POSTGRES,
    MYSQL,
    KAFKA
}
