package io.streamhouse.server.http;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.sql.SqlService;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port, on loopback. It serves {@code GET /v1/health} to anyone, and every other route to a principal. */
public final class HttpServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
    private static final int MAX_THREADS = 256;
    private static final int MIN_THREADS = 4;
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);

    private final Server server;
    private final ServerConnector connector;
    private final Router router;

    /**
     * Sets the server up, without listening yet.
     *
     * @param port 0 takes any free one
     * @param ready whether statements can run; routes added with {@link #route} are served either way
     * @param authenticator the principal that a bearer token stands for
     */
    public HttpServer(int port, BooleanSupplier ready, Function<String, Optional<Principal>> authenticator) {
        this(port, ready, authenticator, IDLE_TIMEOUT);
    }

    HttpServer(int port, BooleanSupplier ready, Function<String, Optional<Principal>> authenticator, Duration idle) {
        QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS) {
            @Override
            public Thread newThread(Runnable task) {
                Thread thread = new Thread(null, task, "http", SqlService.STACK_BYTES);
                thread.setDaemon(true);
                return thread;
            }
        };
        server = new Server(threads);
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setSendServerVersion(false);
        // Table names are parts of paths, and may hold any character. No path names a file.
        configuration.setUriCompliance(UriCompliance.DEFAULT.with(
                "names",
                UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
        connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(configuration));
        connector.setHost("127.0.0.1");
        connector.setPort(port);
        connector.setAcceptQueueSize(MAX_THREADS);
        connector.setIdleTimeout(idle.toMillis());
        router = new Router(ready, authenticator);
        server.addConnector(connector);
        server.setHandler(router);
        server.setErrorHandler(new ErrorResponses());
    }

    /** Adds a route, before or after the start. A path that ends in {@code *} matches every path that starts so. */
    public void route(String method, String path, Route route) {
        router.add(method, path, route);
    }

    /** Hands every request below the root to a protocol that has its own errors and its own ways to log in. */
    public void mount(String root, Route route) {
        router.mount(root, route);
    }

    /** Adds {@code POST /v1/sql}, {@code POST /v1/export} and {@code DELETE /v1/queries/ID}. */
    public void serve(SqlService sql) {
        SqlRoute statements = new SqlRoute(sql);
        route("POST", "/v1/sql", exchange -> {
            router.requireReady();
            statements.handle(exchange);
        });
        route("POST", "/v1/export", exchange -> {
            router.requireReady();
            statements.export(exchange);
        });
        route("DELETE", "/v1/queries/*", exchange -> sql.cancel(exchange.principal(), exchange.rest()));
    }

    public void start() {
        try {
            server.start();
        } catch (Exception e) {
            close();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "Cannot listen on port " + connector.getPort() + ": " + StreamhouseException.describe(e),
                    "Stop what uses the port, or choose another with --port.",
                    e);
        }
    }

    /** What is served. */
    public Set<String> paths() {
        return router.paths();
    }

    /** The port that it listens on, once started. */
    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void close() {
        try {
            server.stop();
        } catch (Exception e) {
            LOG.warn("The HTTP server did not stop cleanly", e);
        }
    }
}
