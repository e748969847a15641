package io.streamhouse.tiering;

import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.TaskFolder;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import io.streamhouse.storage.file.S3Settings;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import io.streamhouse.storage.lake.Lakes;
import java.io.IOException;
import java.nio.file.Files;

/**
 * The Flink job that runs a {@link TieringService} in each subtask.
 *
 * @param scratch names a {@link TaskFolder}
 */
public record TieringJob(
        CatalogEndpoint catalog,
        FlussAddress fluss,
        String warehouse,
        S3Settings s3,
        TieringSettings settings,
        String scratch)
        implements Service {
    @Override
    public void run(Service.Context context) throws IOException, InterruptedException {
        TieringCatalog client = CatalogClient.connect(catalog, TieringCatalog.class);
        try (TaskFolder folder = TaskFolder.claim(scratch + "-" + context.subtask());
                HotStore hot = FlussHotStore.connect(fluss);
                FileStore files = new RoutingFileStore(s3);
                TieringService service = new TieringService(
                        client,
                        hot,
                        new Lakes(files, warehouse, client, Files.createDirectories(folder.path())),
                        settings,
                        context.subtask(),
                        context.parallelism())) {
            service.run();
        }
    }
}
