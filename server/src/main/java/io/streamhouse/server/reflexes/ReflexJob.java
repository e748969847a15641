package io.streamhouse.server.reflexes;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.TaskFolder;
import io.streamhouse.server.followers.Follower;
import io.streamhouse.server.objects.JobFolder;
import io.streamhouse.sql.RowCondition;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** A reflex's job. */
record ReflexJob(String name, String definition, CatalogEndpoint endpoint, JobFolder folder, Webhooks allowed)
        implements Service {
    private static final long serialVersionUID = 1L;

    private static final String FILE = "reflex.db";
    private static final int COMMITS_PER_BASE = 100;

    @Override
    public void run(Context context) throws InterruptedException, IOException {
        try (TaskFolder own = TaskFolder.claim(folder.scratch());
                FileStore files = folder.open()) {
            if (folder.isShared()) {
                // The job may have run elsewhere since it left these.
                PathUtils.cleanDirectory(own.path());
            }
            run(
                    context,
                    own.path(),
                    folder.isShared() ? new ReflexJournal(files, folder.location(), COMMITS_PER_BASE) : null);
        }
    }

    private void run(Context context, Path directory, @Nullable ReflexJournal journal) throws InterruptedException {
        Reflex reflex = Json.read(definition, Reflex.class);
        Path scratch = directory.resolve("scratch");
        Delivery delivery = reflex.target() != null
                ? new TableDelivery(reflex, reflex.target(), endpoint, scratch)
                : new WebhookDelivery(reflex, requireNonNull(reflex.webhook()), allowed, Clock.systemUTC());
        try (ReflexStore store = new ReflexStore(directory.resolve(FILE), reflex.types(), journal);
                RowCondition condition = reflex.condition() == null
                        ? null
                        : new RowCondition(
                                reflex.condition(),
                                reflex.table().table(),
                                reflex.columns().subList(0, reflex.conditionColumns()),
                                scratch)) {
            if (condition != null) {
                context.onCancel(condition::interrupt);
            }
            new ReflexRun(reflex, store, condition, delivery, new Follower(endpoint, name)).run();
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
