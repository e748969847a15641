package io.streamhouse.server.routes;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.http.HttpServer;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves one of the catalog's interfaces to the jobs or engines, which call it through {@code CatalogClient}. */
public final class CatalogRoutes {
    private CatalogRoutes() {}

    /** Only the given principal may call. */
    public static <T> void add(HttpServer server, Class<T> service, T target, Principal caller) {
        add(server, service, target, caller, () -> {});
    }

    /** The same, and runs {@code called} at each call. */
    public static <T> void add(HttpServer server, Class<T> service, T target, Principal caller, Runnable called) {
        add(server, CatalogEndpoint.PATH, service, principal -> {
            if (!principal.equals(caller)) {
                throw new StreamhouseException(
                        ErrorCode.PERMISSION_DENIED,
                        "This route is for Streamhouse's own jobs",
                        "Send statements to POST /v1/sql.");
            }
            called.run();
            return target;
        });
    }

    /** Each call goes to the target for its principal. */
    public static <T> void add(HttpServer server, String root, Class<T> service, Function<Principal, T> targets) {
        for (Method method : service.getMethods()) {
            server.route("POST", root + service.getSimpleName() + "/" + method.getName(), exchange -> {
                T target = targets.apply(exchange.principal());
                exchange.send(
                        "application/json",
                        Json.MAPPER.writeValueAsString(call(target, method, exchange.read(JsonNode.class))));
            });
        }
    }

    private static @Nullable Object call(Object target, Method method, JsonNode arguments) throws IOException {
        Object[] values = new Object[method.getParameterCount()];
        for (int index = 0; index < values.length; index++) {
            values[index] = Json.MAPPER.treeToValue(
                    arguments.path(index), Json.MAPPER.constructType(method.getGenericParameterTypes()[index]));
        }
        try {
            return method.invoke(target, values);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
