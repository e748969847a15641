package io.streamhouse.server.http;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.http.ErrorResponses.Problem;
import io.streamhouse.server.listen.Credentials;
import java.io.IOException;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Authenticates each request, finds its route, and turns a failure into a response. */
final class Router extends Handler.Abstract {
    static final String HEALTH = "/v1/health";
    static final String LIVE = "/v1/live";
    static final String INTERNAL = "/internal/";

    /** Below this the token may be the password of basic authentication, which is all that some of Prometheus's tools can send. */
    private static final String WITH_PASSWORDS = "/v1/prometheus/";

    final OpenCalls calls = new OpenCalls();
    private final Strangers strangers;
    private final BooleanSupplier ready;
    private final Function<String, Optional<Principal>> authenticator;
    private final Map<String, Map<String, Route>> routes = new ConcurrentHashMap<>();

    private final Set<String> open = ConcurrentHashMap.newKeySet();
    private final Map<String, Route> mounts = new ConcurrentHashMap<>();

    private volatile Function<Principal, Shares.Place> admission = principal -> Shares.Place.NONE;
    private volatile HttpServer.Refusals refusals = (principal, path, why) -> {};

    Router(BooleanSupplier ready, Function<String, Optional<Principal>> authenticator, Strangers strangers) {
        this.strangers = strangers;
        this.ready = ready;
        this.authenticator = authenticator;
        add("GET", LIVE, exchange -> exchange.send(Map.of("status", "live")));
        open(LIVE);
        add("GET", HEALTH, exchange -> {
            requireReady();
            exchange.send(Map.of("status", "ready"));
        });
    }

    void add(String method, String path, Route route) {
        if (routes.computeIfAbsent(path, key -> new ConcurrentHashMap<>()).putIfAbsent(method, route) != null) {
            throw new IllegalArgumentException("there is already a route for " + method + " " + path);
        }
    }

    void open(String path) {
        open.add(path);
    }

    void admitWith(Function<Principal, Shares.Place> rule) {
        admission = rule;
    }

    void auditWith(HttpServer.Refusals log) {
        refusals = log;
    }

    void mount(String root, Route route) {
        mounts.put(root, route);
    }

    /** Of every route and mount. */
    SortedSet<String> paths() {
        SortedSet<String> paths = new TreeSet<>(routes.keySet());
        paths.addAll(mounts.keySet());
        return paths;
    }

    void requireReady() {
        if (!ready.getAsBoolean()) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The server is starting or stopping", "Try again in a few seconds.");
        }
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        // A statement may say nothing for long. The idle timeout still ends a read or a write that is stuck.
        request.addIdleTimeoutListener(timeout -> false);
        strangers.suspect(request, response);
        calls.begin(request);
        try {
            dispatch(request, response, callback);
        } catch (IOException e) {
            callback.failed(e);
        } catch (RuntimeException e) {
            if (response.isCommitted() || e instanceof HttpException) {
                callback.failed(e);
            } else {
                Problem problem = Problem.of(e);
                refuse(request, response, problem.code().httpStatus(), problem, callback);
            }
        } finally {
            calls.end(request);
        }
        return true;
    }

    private void dispatch(Request request, Response response, Callback callback) throws IOException {
        String written = Objects.requireNonNullElse(request.getHttpURI().getPath(), "");
        for (Map.Entry<String, Route> mount : mounts.entrySet()) {
            if (written.startsWith(mount.getKey())) {
                run(
                        mount.getValue(),
                        new Exchange(
                                request,
                                response,
                                () -> authenticate(request, response),
                                written.substring(mount.getKey().length())),
                        response,
                        callback);
                return;
            }
        }
        String path = Objects.requireNonNullElse(request.getHttpURI().getDecodedPath(), "");
        Principal principal =
                path.equals(HEALTH) || open.contains(path) ? new Principal("", "") : authenticate(request, response);
        String pattern = routes.containsKey(path)
                ? path
                : routes.keySet().stream()
                        .filter(each -> each.endsWith("*") && path.startsWith(each.substring(0, each.length() - 1)))
                        .max(Comparator.comparingInt(String::length))
                        .orElse(path);
        Map<String, Route> methods = routes.get(pattern);
        if (methods == null) {
            requireReady();
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND, "There is nothing at this path", "Send statements to POST /v1/sql.");
        }
        Route route = methods.get(request.getMethod().equals("HEAD") ? "GET" : request.getMethod());
        if (route == null) {
            String allowed = String.join(", ", new TreeSet<>(methods.keySet()));
            response.getHeaders().put(HttpHeader.ALLOW, allowed);
            Problem problem = new Problem(
                    ErrorCode.INVALID_REQUEST, "This path does not take that method", "Use " + allowed + ".");
            refuse(request, response, HttpStatus.METHOD_NOT_ALLOWED_405, problem, callback);
            return;
        }
        String rest = pattern.endsWith("*") ? path.substring(pattern.length() - 1) : "";
        // A cancellation is always let in, since it makes room.
        Shares.Place place = request.getMethod().equals("DELETE") ? Shares.Place.NONE : admission.apply(principal);
        try (place) {
            run(route, new Exchange(request, response, () -> principal, rest), response, callback);
        } catch (StreamhouseException e) {
            if (e.code() == ErrorCode.PERMISSION_DENIED && path.startsWith(INTERNAL)) {
                refusals.record(principal, path, e);
            }
            throw e;
        }
    }

    private static void run(Route route, Exchange exchange, Response response, Callback callback) throws IOException {
        try {
            route.handle(exchange);
        } finally {
            exchange.finish();
        }
        if (!response.isCommitted()) {
            response.setStatus(HttpStatus.NO_CONTENT_204);
        }
        callback.succeeded();
    }

    private Principal authenticate(Request request, Response response) {
        String header = request.getHeaders().get(HttpHeader.AUTHORIZATION);
        Optional<String> token = Credentials.bearer(header)
                .or(() -> Credentials.basic(header)
                        .map(Credentials.Basic::password)
                        .filter(any -> String.valueOf(request.getHttpURI().getDecodedPath())
                                .startsWith(WITH_PASSWORDS)));
        boolean given = token.isPresent();
        Principal principal = token.flatMap(authenticator)
                .orElseThrow(
                        () -> new StreamhouseException(
                                ErrorCode.UNAUTHENTICATED,
                                given ? "The token is not valid" : "The request has no token",
                                "Send Authorization: Bearer TOKEN. The admin token is STREAMHOUSE_ADMIN_TOKEN, or in the data directory."));
        strangers.admit(request, response);
        return principal;
    }

    /** Jetty closes a connection whose request was not read to its end, and the client should know. */
    static void refuse(Request request, Response response, int status, Problem problem, Callback callback) {
        if (!request.consumeAvailable()) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        ErrorResponses.send(response, status, problem, callback);
    }
}
