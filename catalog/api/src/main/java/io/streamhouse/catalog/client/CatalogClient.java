package io.streamhouse.catalog.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Calls one of the catalog's interfaces over HTTP. A call is never repeated, since its outcome may be unknown. */
public final class CatalogClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    /** A statement or a scan may work for long before it has anything to send. */
    private static final Duration STREAM_TIMEOUT = Duration.ofMinutes(30);

    private static final HttpClient HTTP = newClient(null);
    private static final Map<Authorities, HttpClient> TRUSTING = new ConcurrentHashMap<>();

    private CatalogClient() {}

    static HttpClient newClient(@Nullable Authorities authorities) {
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(Duration.ofSeconds(10))
                .executor(Runnable::run);
        return (authorities == null ? builder : builder.sslContext(authorities.context())).build();
    }

    private static HttpClient client(@Nullable Authorities authorities) {
        return authorities == null ? HTTP : TRUSTING.computeIfAbsent(authorities, CatalogClient::newClient);
    }

    static HttpRequest.Builder request(
            URI url, CatalogEndpoint endpoint, HttpRequest.BodyPublisher body, Duration timeout) {
        return HttpRequest.newBuilder(url)
                .header("Authorization", "Bearer " + endpoint.token())
                .timeout(timeout)
                .POST(body);
    }

    /** For Streamhouse's own jobs. */
    public static <T> T connect(CatalogEndpoint endpoint, Class<T> service) {
        return connect(endpoint, CatalogEndpoint.PATH, service);
    }

    /** For an interface that is served below another path. */
    public static <T> T connect(CatalogEndpoint endpoint, String root, Class<T> service) {
        String prefix = root + service.getSimpleName() + "/";
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(endpoint, arguments)
                        : call(endpoint, prefix, method, arguments == null ? new Object[0] : arguments)));
    }

    /** Sends the value as JSON, and gives the answer's body as it comes. The caller closes it. */
    public static InputStream post(CatalogEndpoint endpoint, String path, Object value) {
        return post(endpoint, path, HttpRequest.BodyPublishers.ofString(Json.write(value)), STREAM_TIMEOUT);
    }

    /** The same for any body. The timeout ends when the answer begins. */
    public static InputStream post(
            CatalogEndpoint endpoint, String path, HttpRequest.BodyPublisher body, Duration timeout) {
        try {
            HttpResponse<InputStream> response = endpoint.cluster().isEmpty()
                    ? client(endpoint.authorities())
                            .send(
                                    request(endpoint.url().resolve(path), endpoint, body, timeout)
                                            .build(),
                                    HttpResponse.BodyHandlers.ofInputStream())
                    : new ClusterCall(endpoint, Duration.ofSeconds(1)).send(path, body, timeout);
            if (response.statusCode() >= HttpURLConnection.HTTP_MULT_CHOICE) {
                try (InputStream refused = response.body()) {
                    JsonNode error = Json.MAPPER.readTree(refused).path("error");
                    if (!error.has("code")) {
                        // A proxy or a load balancer has answered in the server's place.
                        throw new IOException("HTTP status " + response.statusCode() + " came in place of an answer");
                    }
                    if (error.path("code").asText().equals(ErrorCode.OUTCOME_UNKNOWN.name())) {
                        // A standby lost its leader, which to the caller is like any answer that never came.
                        throw new IOException(error.path("message").asText());
                    }
                    throw new Refusal(
                                    error.path("code").asText(),
                                    error.path("message").asText(),
                                    error.path("hint").asText())
                            .exception();
                }
            }
            return response.body();
        } catch (IOException e) {
            throw silent(endpoint, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while calling the catalog", e);
        }
    }

    private static @Nullable Object call(CatalogEndpoint endpoint, String prefix, Method method, Object[] arguments) {
        HttpRequest.BodyPublisher body = HttpRequest.BodyPublishers.ofString(Json.write(arguments));
        try (InputStream answer = post(endpoint, prefix + method.getName(), body, TIMEOUT)) {
            byte[] bytes = answer.readAllBytes();
            return method.getReturnType() == void.class
                    ? null
                    : Json.MAPPER.readValue(bytes, Json.MAPPER.constructType(method.getGenericReturnType()));
        } catch (IOException e) {
            throw silent(endpoint, e);
        }
    }

    private static UncheckedIOException silent(CatalogEndpoint endpoint, IOException cause) {
        return new UncheckedIOException(
                "the catalog at " + endpoint
                        + (cause instanceof SSLHandshakeException
                                ? " failed the TLS handshake; give its authority as the CA file, and use a host name that its certificate has"
                                : " did not answer"),
                cause);
    }
}
