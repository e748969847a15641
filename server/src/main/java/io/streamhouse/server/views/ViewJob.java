package io.streamhouse.server.views;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.TaskFolder;
import io.streamhouse.server.views.flow.StateFile;
import io.streamhouse.sql.Calculator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Set;

/** The job of one view. Its state can always be made again, so it drops the state whenever it cannot go on from it. */
record ViewJob(CatalogEndpoint endpoint, String folder) implements Service {
    /** A row that the query cannot take would be met again and again in the feed, even once it has been mended. */
    private static final Set<ErrorCode> HOPELESS =
            Set.of(ErrorCode.POSITION_LOST, ErrorCode.QUERY_FAILED, ErrorCode.INVALID_VALUE, ErrorCode.INVALID_REQUEST);

    private static final int RETRIES = 2;

    @Override
    public void run(Context context) throws IOException, InterruptedException {
        try (TaskFolder own = TaskFolder.claim(folder)) {
            run(own.path());
        }
    }

    private void run(Path directory) throws IOException {
        ViewCatalog catalog = CatalogClient.connect(endpoint, ViewCatalog.class);
        for (int fruitless = 0; ; fruitless++) {
            ViewCatalog.Task task = catalog.begin();
            ViewCatalog.Goal reached = null;
            try (StateFile file = new StateFile(directory);
                    Calculator calculator = new Calculator()) {
                ViewKeeper keeper = new ViewKeeper(endpoint, directory, task, file, calculator);
                keeper.resume();
                while (!Thread.currentThread().isInterrupted()) {
                    ViewCatalog.Goal goal = catalog.next(reached);
                    if (goal != null) {
                        keeper.step(reached, goal);
                        reached = goal;
                    }
                }
                return;
            } catch (StreamhouseException e) {
                if (HOPELESS.contains(e.code())) {
                    StateFile.delete(directory);
                }
                // Neither is a fault of the view's, unless it keeps happening.
                boolean passing = e.code() == ErrorCode.POSITION_LOST || e.code() == ErrorCode.SCHEMA_CHANGED;
                fruitless = reached == null ? fruitless : 0;
                if (!passing || fruitless >= RETRIES) {
                    throw e;
                }
            } catch (RuntimeException e) {
                // Unless the job is stopping or the server is away, the state is damaged or disagrees with the feed.
                if (!(e instanceof UncheckedIOException)
                        && !Thread.currentThread().isInterrupted()) {
                    StateFile.delete(directory);
                }
                throw e;
            }
        }
    }
}
