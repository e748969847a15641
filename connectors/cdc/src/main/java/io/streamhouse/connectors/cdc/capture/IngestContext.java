package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the parts of one writer share.
 *
 * @param scratch this source's own folder, which outlasts the writer where it can
 */
public record IngestContext(IngestCatalog catalog, HotStore hot, Writer writer, SourceSpec source, Path scratch) {
    private static final Logger LOG = LoggerFactory.getLogger(IngestContext.class);

    /** Tells the catalog why this writer ends, if the catalog still listens. */
    public void report(RuntimeException failure) {
        try {
            catalog.reportFailure(writer, StreamhouseException.describe(failure));
        } catch (RuntimeException e) {
            LOG.debug("The failure of {} could not be reported", source, e);
        }
    }
}
