package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.fluss.cluster.ServerNode;
import org.apache.fluss.cluster.ServerType;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.exception.NetworkException;
import org.apache.fluss.metrics.registry.NOPMetricRegistry;
import org.apache.fluss.rpc.RpcClient;
import org.apache.fluss.rpc.messages.ApiMessage;
import org.apache.fluss.rpc.metrics.ClientMetricGroup;
import org.apache.fluss.rpc.protocol.ApiKeys;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Several connections to each Fluss server. A server works off one connection's requests one by one, so with a single
 * connection every small read would queue behind the bulk loads.
 */
final class Connections implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final int LANES = 8;

    private final RpcClient client;
    private final AtomicIntegerArray requestsInLane = new AtomicIntegerArray(LANES);
    private volatile boolean closed;

    Connections(FlussAddress address) {
        Configuration options = new Configuration();
        options.set(ConfigOptions.NETTY_CLIENT_NUM_NETWORK_THREADS, 2);
        options.set(ConfigOptions.CLIENT_CONNECT_TIMEOUT, Duration.ofSeconds(10));
        if (address.password() != null) {
            Sasl.logIn(options, address.user(), address.password());
        }
        client = RpcClient.create(options, new ClientMetricGroup(NOPMetricRegistry.INSTANCE, "streamhouse"), false);
    }

    /** A request on one of the connections. */
    final class Call<T> {
        private final ServerNode lane;
        private final CompletableFuture<T> answer;

        private Call(ServerNode lane, CompletableFuture<T> answer) {
            this.lane = lane;
            this.answer = answer;
        }

        CompletableFuture<T> answer() {
            return answer;
        }

        /** Closes its connection, which may lead nowhere any more, and returns the failure to throw. */
        @SuppressWarnings("FutureReturnValueIgnored") // Closing fails the requests on it.
        NetworkException abandon() {
            if (!closed) {
                client.disconnect(lane.uid());
            }
            return new NetworkException(lane.host() + ":" + lane.port() + " does not answer");
        }
    }

    <T> Call<T> send(ServerNode server, ApiKeys api, ApiMessage request, Class<T> reply) {
        if (closed) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The connection to the hot tier is closed", "Try again after the restart.");
        }
        int lane = quietestLane();
        // The client keeps one connection per id, and never tells the server the id.
        ServerNode alias =
                new ServerNode(server.id() * LANES + lane, server.host(), server.port(), server.serverType());
        CompletableFuture<ApiMessage> sent = client.sendRequest(alias, api, request);
        requestsInLane.incrementAndGet(lane);
        return new Call<>(
                alias,
                sent.whenComplete((answer, failure) -> requestsInLane.decrementAndGet(lane))
                        .thenApply(reply::cast));
    }

    private int quietestLane() {
        int quietest = 0;
        for (int lane = 1; lane < LANES; lane++) {
            if (requestsInLane.get(lane) < requestsInLane.get(quietest)) {
                quietest = lane;
            }
        }
        return quietest;
    }

    /** Each is {@code host:port}. */
    static List<ServerNode> parse(List<String> addresses) {
        List<ServerNode> servers = new ArrayList<>();
        for (String address : addresses) {
            Matcher parts = Pattern.compile("(.+):(\\d{1,5})").matcher(address.strip());
            if (!parts.matches()) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "'" + address + "' is not the address of a Fluss server",
                        "Write it as host:port.");
            }
            servers.add(new ServerNode(
                    -1 - servers.size(), parts.group(1), Integer.parseInt(parts.group(2)), ServerType.UNKNOWN));
        }
        return servers;
    }

    @Override
    public void close() {
        closed = true;
        // Netty lingers for two seconds after the connections are closed, which no caller needs to wait for.
        Thread closing = new Thread(this::closeClient, "fluss-client-close");
        closing.setDaemon(true);
        closing.start();
    }

    private void closeClient() {
        try {
            client.close();
        } catch (Exception failure) {
            LOG.warn("Could not close the connections to Fluss", failure);
        }
    }
}
