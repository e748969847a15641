package io.streamhouse.server.http;

import io.streamhouse.catalog.client.CatalogEndpoint;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.server.Request;

/** The calls of jobs that this server is working on. A job asks for one that has been silent, to learn whether to give it up. */
public final class OpenCalls {
    private final Set<String> ids = ConcurrentHashMap.newKeySet();

    OpenCalls() {}

    void begin(Request request) {
        Optional.ofNullable(request.getHeaders().get(CatalogEndpoint.CALL_HEADER))
                .ifPresent(ids::add);
    }

    void end(Request request) {
        Optional.ofNullable(request.getHeaders().get(CatalogEndpoint.CALL_HEADER))
                .ifPresent(ids::remove);
    }

    public void serve(HttpServer http) {
        http.route(
                "POST",
                CatalogEndpoint.CALLS,
                exchange ->
                        exchange.send("application/json", Boolean.toString(ids.contains(exchange.read(String.class)))));
    }
}
