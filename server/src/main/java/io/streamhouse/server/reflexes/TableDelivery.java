package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.Change;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteTarget;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes each firing as a row, once: the number of the last one is stored with the rows. */
final class TableDelivery implements Delivery {
    private static final int MOST_ROWS = 10_000;

    private final Reflex reflex;
    private final WriteTarget target;
    private final CatalogEndpoint endpoint;
    private final Path scratch;
    private @Nullable BatchWriter writer;

    TableDelivery(Reflex reflex, WriteTarget target, CatalogEndpoint endpoint, Path scratch) {
        this.reflex = reflex;
        this.target = target;
        this.endpoint = endpoint;
        this.scratch = scratch;
    }

    @Override
    public long deliver(ReflexStore store) {
        if (writer == null) {
            writer = BatchWriter.open(endpoint, target, "reflex " + reflex.id());
            String last = writer.progress().bookmark();
            store.settle(last == null ? 0 : Long.parseLong(last), ReflexStore.DELIVERED);
        }
        List<Firing> firings = store.firings(MOST_ROWS);
        if (firings.isEmpty()) {
            return 0;
        }
        long last = firings.get(firings.size() - 1).number();
        try (RowSpool rows = new RowSpool(target.types(), scratch)) {
            for (Firing firing : firings) {
                rows.add(
                        reflex.upserts() ? Change.UPSERT : Change.INSERT,
                        reflex.sources().stream()
                                .map(firing.values(reflex)::get)
                                .toArray());
            }
            writer.write(WriteBatch.of(writer.progress().sequence() + 1).withBookmark(Long.toString(last)), rows);
        }
        store.settle(last, ReflexStore.DELIVERED);
        return 0;
    }
}
