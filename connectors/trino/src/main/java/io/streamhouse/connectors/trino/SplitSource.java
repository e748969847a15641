package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanPlan;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.FixedSplitSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Asks for a scan's plan once its dynamic filters are known, or have been waited for. */
final class SplitSource implements ConnectorSplitSource {
    private static final Duration DYNAMIC_FILTER_WAIT = Duration.ofSeconds(1);

    private final EngineCatalog catalog;
    private final StreamhouseConfig config;
    private final Executor calls;
    private final Scan scan;
    private volatile @Nullable ConnectorSplitSource planned;

    SplitSource(EngineCatalog catalog, StreamhouseConfig config, Executor calls, Scan scan) {
        this.catalog = catalog;
        this.config = config;
        this.calls = calls;
        this.scan = scan;
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        ConnectorSplitSource known = planned;
        if (known != null) {
            return known.getNextBatch(maxSize, dynamicFilter);
        }
        Scan filtered = scan.withFilter(scan.filter().intersect(Filters.usable(dynamicFilter.currentPredicate())));
        return CompletableFuture.supplyAsync(() -> new FixedSplitSource(splits(filtered)), calls)
                .thenCompose(splits -> {
                    planned = splits;
                    return splits.getNextBatch(maxSize, dynamicFilter);
                });
    }

    private List<ConnectorSplit> splits(Scan filtered) {
        if (filtered.filter().isNone()) {
            return List.of();
        }
        if (!config.isReadFiles()) {
            return List.of(new ServerRows(RowSplit.whole(filtered.request())));
        }
        ScanPlan plan = Failure.call(() -> catalog.plan(filtered.request()));
        if (!plan.columns().stream().map(ScanColumn::of).toList().equals(scan.columns())) {
            throw Failure.REFUSED.exception(
                    "The columns of " + scan.reading().table() + " changed while the query was planned. Run it again.",
                    null);
        }
        List<ConnectorSplit> splits = new ArrayList<>();
        // First, since it cannot be divided.
        if (plan.rest() != null) {
            splits.add(new ServerRows(plan.rest()));
        }
        plan.files()
                .forEach(file -> splits.addAll(
                        FilePart.of(file, plan.columns(), config.getSplitSize().toBytes())));
        return splits;
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
        return DYNAMIC_FILTER_WAIT.toMillis();
    }

    @Override
    public boolean isFinished() {
        ConnectorSplitSource known = planned;
        return known != null && known.isFinished();
    }

    @Override
    public void close() {}
}
