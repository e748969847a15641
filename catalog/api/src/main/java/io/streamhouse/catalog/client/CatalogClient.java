package io.streamhouse.catalog.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Calls one of the catalog's interfaces over HTTP. A call is never repeated, since its outcome may be unknown. */
public final class CatalogClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(10))
            .executor(Runnable::run)
            .build();

    private CatalogClient() {}

    public static <T> T connect(CatalogEndpoint endpoint, Class<T> service) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(endpoint, arguments)
                        : call(endpoint, service, method, arguments == null ? new Object[0] : arguments)));
    }

    private static @Nullable Object call(
            CatalogEndpoint endpoint, Class<?> service, Method method, Object[] arguments) {
        try {
            HttpRequest request = HttpRequest.newBuilder(endpoint.url()
                            .resolve(CatalogEndpoint.PATH + service.getSimpleName() + "/" + method.getName()))
                    .header("Authorization", "Bearer " + endpoint.token())
                    .timeout(TIMEOUT)
                    .POST(HttpRequest.BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(arguments)))
                    .build();
            HttpResponse<byte[]> response = HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray());
            if (response.statusCode() != HttpURLConnection.HTTP_OK) {
                JsonNode error = Json.MAPPER.readTree(response.body()).path("error");
                throw new StreamhouseException(
                        ErrorCode.valueOf(error.path("code").asText(ErrorCode.INTERNAL_ERROR.name())),
                        error.path("message").asText(),
                        error.path("hint").asText());
            }
            return method.getReturnType() == void.class
                    ? null
                    : Json.MAPPER.readValue(response.body(), Json.MAPPER.constructType(method.getGenericReturnType()));
        } catch (IOException e) {
            throw new UncheckedIOException("the catalog at " + endpoint + " did not answer", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while calling the catalog", e);
        }
    }
}
