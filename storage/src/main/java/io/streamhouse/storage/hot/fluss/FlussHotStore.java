package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.fluss.exception.LeaderNotAvailableException;
import org.apache.fluss.exception.TableNotExistException;
import org.apache.fluss.metadata.DatabaseDescriptor;
import org.apache.fluss.rpc.messages.CreateDatabaseRequest;
import org.apache.fluss.rpc.messages.CreateDatabaseResponse;
import org.apache.fluss.rpc.messages.DatabaseExistsRequest;
import org.apache.fluss.rpc.messages.DatabaseExistsResponse;
import org.apache.fluss.rpc.messages.ListTablesRequest;
import org.apache.fluss.rpc.messages.ListTablesResponse;
import org.apache.fluss.rpc.protocol.ApiKeys;

/**
 * The hot tier in Fluss.
 *
 * <p>It speaks Fluss's protocol through Fluss's RPC client and record formats, but not through its writer and scanner.
 * The writer flushes all tables at once, returns normally from a flush that failed, and can retry or block for ever. The
 * scanner never reports an offset without a record, so it cannot tell that a range is done.
 */
public final class FlussHotStore implements HotStore {
    private static final Pattern TABLE_NAME = Pattern.compile(Cluster.TABLE_PREFIX + "(\\d{1,19})");
    private static final int LOCK_STRIPES = 16;

    private final Cluster cluster;
    private final UnsentWrites unsent = new UnsentWrites();
    private final List<Lock> tableLocks =
            Stream.<Lock>generate(ReentrantLock::new).limit(LOCK_STRIPES).toList();

    private FlussHotStore(Cluster cluster) {
        this.cluster = cluster;
    }

    public static FlussHotStore connect(FlussAddress address) {
        Cluster cluster = new Cluster(address);
        CreateDatabaseRequest request = new CreateDatabaseRequest()
                .setDatabaseName(Cluster.DATABASE)
                .setDatabaseJson(DatabaseDescriptor.EMPTY.toJsonBytes())
                .setIgnoreIfExists(true);
        try {
            // A job can start while the coordinator is away.
            DatabaseExistsRequest question = new DatabaseExistsRequest().setDatabaseName(Cluster.DATABASE);
            Patience.retrying(patience -> cluster.askAny(
                                    patience, ApiKeys.DATABASE_EXISTS, question, DatabaseExistsResponse.class)
                            .isExists()
                    ? question
                    : cluster.askCoordinator(patience, ApiKeys.CREATE_DATABASE, request, CreateDatabaseResponse.class));
        } catch (RuntimeException failure) {
            cluster.close();
            throw failure;
        }
        return new FlussHotStore(cluster);
    }

    @Override
    public void create(Generation generation) {
        RowLayout layout = new RowLayout(generation.schema());
        alone(generation.id(), () -> TableCreation.create(cluster, generation.id(), layout.descriptor()));
        new FlussTable(cluster, unsent, generation).awaitLeader();
    }

    @Override
    public void drop(long generationId) {
        alone(
                generationId,
                () -> Patience.retrying(patience -> {
                    TableCreation.drop(cluster, patience, generationId);
                    try {
                        cluster.locate(patience, generationId);
                    } catch (TableNotExistException gone) {
                        return true;
                    }
                    // The coordinator remembers it for as long as one of its tablet servers is away.
                    if (cluster.replicas() > 1 && patience.spent().toSeconds() > 1) {
                        return true;
                    }
                    throw new LeaderNotAvailableException("generation " + generationId + " is still being dropped");
                }));
        cluster.forget(generationId);
        unsent.forget(generationId);
    }

    /** Creating a table takes several steps in ZooKeeper, which a second create or a drop would tear. */
    private void alone(long generationId, Runnable change) {
        Lock lock = tableLocks.get(Math.floorMod(generationId, LOCK_STRIPES));
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException interrupt) {
            throw Patience.interrupted(interrupt);
        }
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public Set<Long> generations() {
        ListTablesRequest request = new ListTablesRequest().setDatabaseName(Cluster.DATABASE);
        ListTablesResponse tables = Patience.retrying(
                patience -> cluster.askCoordinator(patience, ApiKeys.LIST_TABLES, request, ListTablesResponse.class));
        return tables.getTableNamesList().stream()
                .map(TABLE_NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> Long.parseLong(name.group(1)))
                .collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public void trim(long generationId, long offset) {
        LogTrimming.trim(cluster, generationId, offset);
    }

    @Override
    public HotTable table(Generation generation) {
        return new FlussTable(cluster, unsent, generation);
    }

    @Override
    public void close() {
        cluster.close();
    }
}
