package io.streamhouse.catalog.ingest;

/** One life of a source's writer. Only the newest epoch may change the catalog. */
public record Writer(long sourceId, long epoch) {}
