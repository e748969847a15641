package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;

/**
 * What the parts of one writer share.
 *
 * @param scratch for changes that are held back during a copy
 */
record IngestContext(
        IngestCatalog catalog, HotStore hot, Writer writer, SourceSpec source, PostgresUrl url, Path scratch) {}
