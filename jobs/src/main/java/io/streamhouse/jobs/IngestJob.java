package io.streamhouse.jobs;

import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.Connectors;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.TaskFolder;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import java.io.IOException;

/**
 * The Flink job that reads one source into the hot tier. It has one subtask, since a cut has one writer.
 *
 * @param scratch names a {@link TaskFolder}
 */
public record IngestJob(
        CatalogEndpoint catalog, FlussAddress fluss, SourceKind kind, long sourceId, String scratch, Egress egress)
        implements Service {
    @Override
    public void run(Service.Context context) throws InterruptedException, IOException {
        try (TaskFolder folder = TaskFolder.claim(scratch);
                HotStore hot = FlussHotStore.connect(fluss)) {
            Connector.Ingest ingest = Connectors.of(kind, egress)
                    .ingest(CatalogClient.connect(catalog, IngestCatalog.class), hot, sourceId, folder.path());
            context.onCancel(ingest::cancel);
            ingest.run();
        }
    }
}
