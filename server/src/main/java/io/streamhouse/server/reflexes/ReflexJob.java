package io.streamhouse.server.reflexes;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.server.followers.Follower;
import io.streamhouse.sql.RowCondition;
import java.nio.file.Path;
import java.time.Clock;

/** A reflex's job. */
record ReflexJob(String name, String definition, CatalogEndpoint endpoint, String folder, Webhooks allowed)
        implements Service {
    private static final long serialVersionUID = 1L;

    @Override
    public void run(Context context) throws InterruptedException {
        Reflex reflex = Json.read(definition, Reflex.class);
        Path scratch = Path.of(folder, "scratch");
        Delivery delivery = reflex.target() != null
                ? new TableDelivery(reflex, reflex.target(), endpoint, scratch)
                : new WebhookDelivery(reflex, requireNonNull(reflex.webhook()), allowed, Clock.systemUTC());
        try (ReflexStore store = new ReflexStore(Path.of(folder, "reflex.db"), reflex.types());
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
