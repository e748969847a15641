package io.streamhouse.catalog.client;

import io.streamhouse.catalog.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One call to a cluster's servers. Its answer may rightly take hours, so no timeout can tell that its server has frozen or been cut
 * off. Instead, while it hears nothing, it asks over another connection whether the leader is working on it. For one thread.
 */
final class ClusterCall {
    private static final int FIRST_SILENCE_TICKS = 3;
    private static final int LATER_SILENCE_TICKS = 5;
    private static final Duration QUESTION_TIMEOUT = Duration.ofSeconds(3);

    /** The server that calls go to, and the connections to it. Another takes its place after any failure. */
    private record Way(int server, HttpClient client) {}

    private record Cluster(List<URI> servers, @Nullable Authorities authorities) {}

    private static final Map<Cluster, Way> WAYS = new ConcurrentHashMap<>();

    /** A wait that may time out. */
    interface Wait<T> {
        @Nullable
        T poll(long millis) throws IOException, InterruptedException;
    }

    private final CatalogEndpoint endpoint;
    private final Cluster cluster;
    private final String id = UUID.randomUUID().toString();
    private final Duration tick;
    private Way used;

    /** It waits a few ticks between its questions. */
    ClusterCall(CatalogEndpoint endpoint, Duration tick) {
        this.tick = tick;
        this.endpoint = endpoint;
        cluster = new Cluster(endpoint.cluster(), endpoint.authorities());
        used = way();
    }

    private Way way() {
        return WAYS.computeIfAbsent(cluster, any -> new Way(0, CatalogClient.newClient(cluster.authorities())));
    }

    /** The connections that wait in a client's pool may all lead to the same frozen server. */
    private void leave(Way failed, boolean silent) {
        WAYS.computeIfPresent(
                cluster,
                (any, present) -> present.equals(failed)
                        ? new Way(
                                (failed.server() + 1) % cluster.servers().size(),
                                silent ? CatalogClient.newClient(cluster.authorities()) : failed.client())
                        : present);
    }

    private HttpRequest.Builder request(Way way, String path, HttpRequest.BodyPublisher body, Duration timeout) {
        return CatalogClient.request(cluster.servers().get(way.server()).resolve(path), endpoint, body, timeout);
    }

    /** Tries the next server only if this one was never reached. */
    HttpResponse<InputStream> send(String path, HttpRequest.BodyPublisher body, Duration timeout)
            throws IOException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            used = way();
            CompletableFuture<HttpResponse<InputStream>> answer = used.client()
                    .sendAsync(
                            request(used, path, body, timeout)
                                    .header(CatalogEndpoint.CALL_HEADER, id)
                                    .build(),
                            any -> new WatchedBody(this));
            try {
                HttpResponse<InputStream> response = await(millis -> get(answer, millis));
                if (response.statusCode() == HttpURLConnection.HTTP_UNAVAILABLE) {
                    leave(used, false);
                }
                return response;
            } catch (IOException e) {
                leave(used, e instanceof HttpTimeoutException);
                boolean unsent = e instanceof ConnectException || e instanceof HttpConnectTimeoutException;
                if (!unsent || attempt >= cluster.servers().size()) {
                    throw e;
                }
            } finally {
                answer.cancel(true);
            }
        }
    }

    private static <T> @Nullable T get(Future<T> answer, long millis) throws IOException, InterruptedException {
        try {
            return answer.get(millis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return null;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException known ? known : new IOException(e.getCause());
        }
    }

    /** Waits until there is a value, or the leader has twice not known the call. */
    <T> T await(Wait<T> wait) throws IOException, InterruptedException {
        int ticks = FIRST_SILENCE_TICKS;
        for (int denials = 0; ; ) {
            T value = wait.poll(ticks * tick.toMillis());
            if (value != null) {
                return value;
            }
            if (denials >= 2) {
                leave(used, true);
                throw new IOException("The leader does not have the call, so the server that took it is gone");
            }
            Optional<Boolean> known = ask();
            denials = known.isEmpty() ? denials : known.get() ? 0 : denials + 1;
            ticks = known.orElse(false) ? LATER_SILENCE_TICKS : 1;
        }
    }

    /** Empty if no leader answers. */
    private Optional<Boolean> ask() throws InterruptedException {
        Way way = way();
        try {
            HttpResponse<String> answer = way.client()
                    .send(
                            request(
                                            way,
                                            CatalogEndpoint.CALLS,
                                            HttpRequest.BodyPublishers.ofString(Json.write(id)),
                                            QUESTION_TIMEOUT)
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());
            if (answer.statusCode() == HttpURLConnection.HTTP_OK) {
                return Optional.of(Boolean.parseBoolean(answer.body().strip()));
            }
            leave(way, false);
        } catch (IOException e) {
            leave(way, e instanceof HttpTimeoutException);
        }
        return Optional.empty();
    }
}
