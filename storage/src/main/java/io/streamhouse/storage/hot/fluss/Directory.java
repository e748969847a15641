package io.streamhouse.storage.hot.fluss;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.fluss.cluster.ServerNode;
import org.apache.fluss.exception.FlussRuntimeException;
import org.apache.fluss.rpc.messages.ApiMessage;
import org.apache.fluss.rpc.messages.MetadataRequest;
import org.apache.fluss.rpc.messages.MetadataResponse;
import org.apache.fluss.rpc.protocol.ApiKeys;

/** Asks any of the configured servers what Fluss consists of, and passes over one that has stopped answering. */
final class Directory {
    private static final Duration QUICK_ANSWER = Duration.ofSeconds(2);
    private static final Duration SHUNNED = Duration.ofSeconds(20);

    private final List<ServerNode> servers;
    private final Connections connections;
    private final AtomicInteger next = new AtomicInteger();
    private final Map<ServerNode, Long> silentAtNanos = new ConcurrentHashMap<>();

    Directory(List<ServerNode> servers, Connections connections) {
        this.servers = servers;
        this.connections = connections;
    }

    /** One attempt, at the next server in turn. The last one that answers gets all the time that any request has. */
    <T> T ask(Patience patience, ApiKeys api, ApiMessage request, Class<T> reply) {
        silentAtNanos.values().removeIf(at -> System.nanoTime() - at > SHUNNED.toNanos());
        List<ServerNode> heard = servers.stream()
                .filter(server -> !silentAtNanos.containsKey(server))
                .toList();
        List<ServerNode> choice = heard.isEmpty() ? servers : heard;
        ServerNode server = choice.get(Math.floorMod(next.getAndIncrement(), choice.size()));
        Connections.Call<T> call = connections.send(server, api, request, reply);
        if (!patience.arrives(call.answer(), heard.size() > 1 ? QUICK_ANSWER : Cluster.LONGEST_SILENCE)) {
            silentAtNanos.put(server, System.nanoTime());
            throw call.abandon();
        }
        return patience.await(call.answer());
    }

    MetadataResponse metadata(Patience patience, MetadataRequest request) {
        return ask(patience, ApiKeys.GET_METADATA, request, MetadataResponse.class);
    }

    /** Whether the cluster is known to go on without this tablet server. */
    boolean hasDropped(Patience patience, ServerNode tablet) {
        try {
            MetadataResponse known = metadata(patience, new MetadataRequest());
            // A server that has just started knows of none.
            return known.hasCoordinatorServer()
                    && known.getTabletServersList().stream().noneMatch(server -> server.getNodeId() == tablet.id());
        } catch (FlussRuntimeException unknown) {
            return false;
        }
    }
}
