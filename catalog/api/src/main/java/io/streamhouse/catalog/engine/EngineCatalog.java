package io.streamhouse.catalog.engine;

import java.util.List;

/**
 * The catalog as one principal sees it from an engine. Safe to share between threads. A refusal is a {@code
 * StreamhouseException}, and a server that does not answer an {@code UncheckedIOException}.
 */
public interface EngineCatalog {
    /** Pins one cut per source for all the reads of a query. It lapses two minutes after its last use. */
    String holdMoment();

    void renewMoment(String moment);

    void releaseMoment(String moment);

    /** Includes those without tables, and the system's. */
    List<String> schemas();

    List<String> tables(String schema);

    /** Fails with {@code TABLE_NOT_FOUND} or {@code SCHEMA_NOT_FOUND} if there is no such table. */
    TableDescription describe(Reading reading);

    /** The reading must have a moment. */
    ScanPlan plan(ScanRequest request);
}
