package io.streamhouse.connectors.trino;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.engine.EngineClient;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.transaction.IsolationLevel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** One Trino catalog, which reads one workspace as one principal. */
final class StreamhouseConnector implements Connector {
    /** A moment lapses after two minutes, so a few renewals in a row may fail. */
    private static final Duration RENEWAL = Duration.ofSeconds(20);

    private final StreamhouseConfig config;
    private final EngineClient client;
    private final LakeFiles files;
    private final Runnable stop;
    /** Waits for the server, so that Trino's own threads do not. */
    private final ExecutorService calls = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("streamhouse-call-", 0).factory());

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("streamhouse-moments").factory());
    private final Map<ConnectorTransactionHandle, Moments> transactions = new ConcurrentHashMap<>();

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the timer.
    StreamhouseConnector(StreamhouseConfig config, LakeFiles files, Runnable stop) {
        this.config = config;
        this.client = new EngineClient(config.endpoint());
        this.files = files;
        this.stop = stop;
        timer.scheduleWithFixedDelay(
                () -> transactions.values().forEach(Moments::renew),
                RENEWAL.toSeconds(),
                RENEWAL.toSeconds(),
                TimeUnit.SECONDS);
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolation, boolean readOnly, boolean autoCommit) {
        IsolationLevel.checkConnectorSupports(IsolationLevel.READ_COMMITTED, isolation);
        Transaction transaction = new Transaction(UUID.randomUUID());
        transactions.put(transaction, new Moments(client.catalog(), calls));
        return transaction;
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction) {
        return new StreamhouseMetadata(
                client.catalog(), requireNonNull(transactions.get(transaction), "the transaction has ended"));
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction) {
        Moments moments = transactions.remove(transaction);
        if (moments != null) {
            moments.close();
        }
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction) {
        commit(transaction);
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return (transaction, session, table, dynamicFilterColumns, constraint) ->
                new SplitSource(client.catalog(), config, calls, (Scan) table);
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider() {
        return new ConnectorPageSourceProvider() {
            @Override
            public ConnectorPageSource createPageSource(
                    ConnectorTransactionHandle transaction,
                    ConnectorSession session,
                    ConnectorSplit split,
                    ConnectorTableHandle table,
                    Optional<ConnectorTableCredentials> credentials,
                    List<ColumnHandle> columns,
                    DynamicFilter dynamicFilter,
                    MemoryContext memory) {
                Scan scan = (Scan) table;
                Output output =
                        new Output(columns.stream().map(ScanColumn.class::cast).toList(), scan.filter());
                return split instanceof FilePart part
                        ? FilePages.open(
                                files.open(session, part.file()),
                                part,
                                output,
                                scan.filter().intersect(Filters.usable(dynamicFilter.getCurrentPredicate())),
                                memory)
                        : new RowPages(client, calls, ((ServerRows) split).rows(), scan.columns(), output, memory);
            }
        };
    }

    @Override
    public void shutdown() {
        timer.shutdownNow();
        calls.shutdownNow();
        stop.run();
    }
}
