package io.streamhouse.storage.hot.fluss;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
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

    /** After this a request is sent again on a new connection. Each may be repeated. */
    static final Duration LONGEST_SILENCE = Duration.ofSeconds(20);

    private static final Duration LOOK_AROUND = Duration.ofSeconds(1);

    /** Where a generation's one bucket is. */
    record Route(long tableId, int schemaId, ServerNode leader, List<ServerNode> followers) {}

    private final int replicas;
    private final Directory directory;
    private final Connections connections;
    private final Map<Long, Route> routes = new ConcurrentHashMap<>();

    Cluster(FlussAddress address) {
        List<ServerNode> servers = Connections.parse(address.servers());
        replicas = address.replicas();
        connections = new Connections(address);
        directory = new Directory(servers, connections);
    }

    /** How many tablet servers are to hold a table. */
    int replicas() {
        return replicas;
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

    <T> Reply<T> send(Route route, ApiKeys api, ApiMessage request, Class<T> reply) {
        return send(route.leader(), api, request, reply);
    }

    /** A server that is frozen or cut off closes no connection, so while it is silent the others are asked about it. */
    <T> Reply<T> send(ServerNode server, ApiKeys api, ApiMessage request, Class<T> reply) {
        Connections.Call<T> call = connections.send(server, api, request, reply);
        return patience -> {
            long since = System.nanoTime();
            while (!patience.arrives(call.answer(), LOOK_AROUND)) {
                boolean hopeless = System.nanoTime() - since > LONGEST_SILENCE.toNanos()
                        || (server.serverType() == ServerType.TABLET_SERVER && directory.hasDropped(patience, server));
                if (hopeless && !call.answer().isDone()) {
                    throw call.abandon();
                }
            }
            return patience.await(call.answer());
        };
    }

    /** One attempt, which needs no coordinator. */
    <T> T askAny(Patience patience, ApiKeys api, ApiMessage request, Class<T> reply) {
        return directory.ask(patience, api, request, reply);
    }

    /** One attempt. */
    <T> T askCoordinator(Patience patience, ApiKeys api, ApiMessage request, Class<T> reply) {
        MetadataResponse servers = directory.metadata(patience, new MetadataRequest());
        if (!servers.hasCoordinatorServer()) {
            throw new LeaderNotAvailableException("Fluss has no coordinator");
        }
        ServerNode coordinator = node(servers.getCoordinatorServer(), ServerType.COORDINATOR);
        return send(coordinator, api, request, reply).await(patience);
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
            reply = directory.metadata(patience, request);
        } catch (UnknownServerException unexplained) {
            // Fluss loses the cause on the way when the table does not exist.
            throw exists(patience, generationId)
                    ? new LeaderNotAvailableException(unexplained.getMessage())
                    : new TableNotExistException("no table for generation " + generationId);
        }
        PbTableMetadata table = reply.getTableMetadataAt(0);
        RowLayout.checkVersion(TableDescriptor.fromJsonBytes(table.getTableJson()));
        Map<Integer, ServerNode> live = new HashMap<>();
        reply.getTabletServersList()
                .forEach(server -> live.put(server.getNodeId(), node(server, ServerType.TABLET_SERVER)));
        for (PbBucketMetadata bucket : table.getBucketMetadatasList()) {
            ServerNode leader = bucket.hasLeaderId() ? live.remove(bucket.getLeaderId()) : null;
            if (leader != null) {
                live.keySet()
                        .retainAll(IntStream.range(0, bucket.getReplicaIdsCount())
                                .mapToObj(bucket::getReplicaIdAt)
                                .toList());
                return new Route(table.getTableId(), table.getSchemaId(), leader, List.copyOf(live.values()));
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

    private static ServerNode node(PbServerNode server, ServerType type) {
        return new ServerNode(server.getNodeId(), server.getHost(), server.getPort(), type);
    }

    @Override
    public void close() {
        connections.close();
    }
}
