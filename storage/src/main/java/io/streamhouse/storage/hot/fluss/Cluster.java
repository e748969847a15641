package io.streamhouse.storage.hot.fluss;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.apache.fluss.cluster.ServerNode;
import org.apache.fluss.cluster.ServerType;
import org.apache.fluss.exception.FlussRuntimeException;
import org.apache.fluss.exception.LeaderNotAvailableException;
import org.apache.fluss.exception.TableNotExistException;
import org.apache.fluss.exception.UnknownServerException;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.rpc.messages.ApiMessage;
import org.apache.fluss.rpc.messages.ErrorMessage;
import org.apache.fluss.rpc.messages.MetadataRequest;
import org.apache.fluss.rpc.messages.MetadataResponse;
import org.apache.fluss.rpc.messages.PbBucketMetadata;
import org.apache.fluss.rpc.messages.PbServerNode;
import org.apache.fluss.rpc.messages.PbTableMetadata;
import org.apache.fluss.rpc.messages.PbTablePath;
import org.apache.fluss.rpc.messages.TableExistsRequest;
import org.apache.fluss.rpc.messages.TableExistsResponse;
import org.apache.fluss.rpc.protocol.ApiError;
import org.apache.fluss.rpc.protocol.ApiKeys;

/** Finds the server that a request is for, and remembers it until a request fails. */
final class Cluster implements AutoCloseable {
    static final String DATABASE = "streamhouse";
    static final String TABLE_PREFIX = "g";
    static final int BUCKET = 0;

    /** Where a generation's one bucket is. */
    record Route(long tableId, int schemaId, ServerNode leader) {}

    private final List<ServerNode> bootstrap;
    private final Connections connections;
    private final Map<Long, Route> routes = new ConcurrentHashMap<>();
    private final AtomicInteger nextBootstrap = new AtomicInteger();

    Cluster(FlussAddress address) {
        bootstrap = Connections.parse(address.toString());
        connections = new Connections();
    }

    static void name(PbTablePath path, long generationId) {
        path.setDatabaseName(DATABASE).setTableName(TABLE_PREFIX + generationId);
    }

    /** Throws the error that a reply carries for one bucket, if any. */
    static <T extends ErrorMessage> T checked(T reply) {
        ApiError error = ApiError.fromErrorMessage(reply);
        if (error.isFailure()) {
            throw error.exception();
        }
        return reply;
    }

    <T> CompletableFuture<T> send(Route route, ApiKeys api, ApiMessage request, Class<T> reply) {
        return connections.send(route.leader(), api, request, reply);
    }

    /** One attempt. */
    <T> T askCoordinator(Patience patience, ApiKeys api, ApiMessage request, Class<T> reply) {
        MetadataResponse servers = metadata(patience, new MetadataRequest());
        if (!servers.hasCoordinatorServer()) {
            throw new LeaderNotAvailableException("Fluss has no coordinator");
        }
        ServerNode coordinator = node(servers.getCoordinatorServer(), ServerType.COORDINATOR);
        return patience.await(connections.send(coordinator, api, request, reply));
    }

    /** Runs an attempt against the table's leader, and finds the leader anew after each failure. */
    <T> T withLeader(long generationId, BiFunction<Patience, Route, T> attempt) {
        return Patience.retrying(patience -> {
            try {
                return attempt.apply(patience, route(patience, generationId));
            } catch (FlussRuntimeException failure) {
                forget(generationId);
                throw failure;
            }
        });
    }

    /** One attempt. */
    Route route(Patience patience, long generationId) {
        Route route = routes.get(generationId);
        if (route == null) {
            route = locate(patience, generationId);
            routes.put(generationId, route);
        }
        return route;
    }

    void forget(long generationId) {
        routes.remove(generationId);
    }

    /** One attempt, which asks Fluss whatever is remembered. */
    Route locate(Patience patience, long generationId) {
        MetadataRequest request = new MetadataRequest();
        name(request.addTablePath(), generationId);
        MetadataResponse reply;
        try {
            reply = metadata(patience, request);
        } catch (UnknownServerException unexplained) {
            // Fluss loses the cause on the way when the table does not exist.
            throw exists(patience, generationId)
                    ? new LeaderNotAvailableException(unexplained.getMessage())
                    : new TableNotExistException("no table for generation " + generationId);
        }
        PbTableMetadata table = reply.getTableMetadataAt(0);
        RowLayout.checkVersion(TableDescriptor.fromJsonBytes(table.getTableJson()));
        for (PbBucketMetadata bucket : table.getBucketMetadatasList()) {
            for (PbServerNode server : reply.getTabletServersList()) {
                if (bucket.hasLeaderId() && bucket.getLeaderId() == server.getNodeId()) {
                    return new Route(table.getTableId(), table.getSchemaId(), node(server, ServerType.TABLET_SERVER));
                }
            }
        }
        throw new LeaderNotAvailableException("generation " + generationId + " has no leader");
    }

    private boolean exists(Patience patience, long generationId) {
        TableExistsRequest request = new TableExistsRequest();
        name(request.setTablePath(), generationId);
        return askCoordinator(patience, ApiKeys.TABLE_EXISTS, request, TableExistsResponse.class)
                .isExists();
    }

    private MetadataResponse metadata(Patience patience, MetadataRequest request) {
        ServerNode server = bootstrap.get(Math.floorMod(nextBootstrap.getAndIncrement(), bootstrap.size()));
        return patience.await(connections.send(server, ApiKeys.GET_METADATA, request, MetadataResponse.class));
    }

    private static ServerNode node(PbServerNode server, ServerType type) {
        return new ServerNode(server.getNodeId(), server.getHost(), server.getPort(), type);
    }

    @Override
    public void close() {
        connections.close();
    }
}
