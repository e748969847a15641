package io.streamhouse.storage.hot.fluss;

import java.time.Duration;
import org.apache.fluss.exception.InvalidReplicationFactorException;
import org.apache.fluss.exception.LeaderNotAvailableException;
import org.apache.fluss.exception.TableAlreadyExistException;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.rpc.messages.CreateTableRequest;
import org.apache.fluss.rpc.messages.CreateTableResponse;
import org.apache.fluss.rpc.messages.DropTableRequest;
import org.apache.fluss.rpc.messages.DropTableResponse;
import org.apache.fluss.rpc.protocol.ApiKeys;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates a table and waits until it has a leader. Fluss's coordinator can miss the event for a new table, which then
 * never gets one (fixed upstream in ab618ea6d), so a table that was made here and stays without one is made again.
 */
final class TableCreation {
    private static final Logger LOG = LoggerFactory.getLogger(TableCreation.class);
    private static final int FEWEST_REPLICAS = 2;

    private final Cluster cluster;
    private final long generationId;
    private final TableDescriptor descriptor;
    private Duration leaderWait = Duration.ofSeconds(2);
    private int replicas;
    private boolean registered;
    private boolean madeHere;
    private long madeAtNanos;

    private TableCreation(Cluster cluster, long generationId, TableDescriptor descriptor) {
        this.cluster = cluster;
        this.generationId = generationId;
        this.descriptor = descriptor;
        replicas = cluster.replicas();
    }

    static void create(Cluster cluster, long generationId, TableDescriptor descriptor) {
        Patience.retrying(new TableCreation(cluster, generationId, descriptor)::attempt);
    }

    /** One attempt. */
    static void drop(Cluster cluster, Patience patience, long generationId) {
        DropTableRequest request = new DropTableRequest().setIgnoreIfNotExists(true);
        Cluster.name(request.setTablePath(), generationId);
        cluster.askCoordinator(patience, ApiKeys.DROP_TABLE, request, DropTableResponse.class);
    }

    private Cluster.Route attempt(Patience patience) {
        if (!registered) {
            madeHere = register(patience);
            madeAtNanos = System.nanoTime();
            registered = true;
        }
        long waitedNanos = System.nanoTime() - madeAtNanos;
        try {
            return cluster.locate(patience, generationId);
        } catch (LeaderNotAvailableException noLeader) {
            // One that was there before may hold rows, and lack a leader only because Fluss is starting.
            if (madeHere && waitedNanos > leaderWait.toNanos()) {
                LOG.warn("Fluss gave generation {} no leader in {}; creating it again", generationId, leaderWait);
                drop(cluster, patience, generationId);
                leaderWait = leaderWait.multipliedBy(2);
                registered = false;
            }
            throw noLeader;
        }
    }

    private boolean register(Patience patience) {
        CreateTableRequest request = new CreateTableRequest()
                .setTableJson(descriptor.withReplicationFactor(replicas).toJsonBytes())
                .setIgnoreIfExists(false);
        Cluster.name(request.setTablePath(), generationId);
        try {
            cluster.askCoordinator(patience, ApiKeys.CREATE_TABLE, request, CreateTableResponse.class);
            return true;
        } catch (TableAlreadyExistException exists) {
            return false;
        } catch (InvalidReplicationFactorException tooFew) {
            // Two keep it safe, and the coordinator adds the others when it can.
            replicas = replicas > FEWEST_REPLICAS ? replicas - 1 : replicas;
            throw new LeaderNotAvailableException(tooFew.getMessage());
        }
    }
}
