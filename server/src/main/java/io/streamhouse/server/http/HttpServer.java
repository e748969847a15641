package io.streamhouse.server.http;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.listen.Credentials;
import io.streamhouse.server.listen.Leadership;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.listen.Tls;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Language;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port. It serves {@code GET /v1/health} to anyone, and every other route to a principal. */
public final class HttpServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
    private static final int MAX_THREADS = 256;
    private static final int MIN_THREADS = 4;
    private static final int MOST_CONNECTIONS = 1_000;
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);

    private final Server server;
    private final ServerConnector connector;
    private final Router router;
    private final Strangers strangers;
    private final Duration idle;
    private volatile Predicate<Principal> limited = principal -> false;
    private final HttpConfiguration configuration = new HttpConfiguration();

    /**
     * Sets the server up, without listening yet.
     *
     * @param port 0 takes any free one
     * @param ready whether statements can run; routes added with {@link #route} are served either way
     * @param authenticator the principal that a bearer token stands for
     */
    public HttpServer(
            Listening listening, int port, BooleanSupplier ready, Function<String, Optional<Principal>> authenticator) {
        this(listening, port, ready, authenticator, IDLE_TIMEOUT);
    }

    /** The same on loopback, without TLS. */
    public HttpServer(int port, BooleanSupplier ready, Function<String, Optional<Principal>> authenticator) {
        this(Listening.LOOPBACK, port, ready, authenticator);
    }

    HttpServer(
            Listening listening,
            int port,
            BooleanSupplier ready,
            Function<String, Optional<Principal>> authenticator,
            Duration idle) {
        this(listening, port, ready, authenticator, idle, Credentials.DEADLINE);
    }

    HttpServer(
            Listening listening,
            int port,
            BooleanSupplier ready,
            Function<String, Optional<Principal>> authenticator,
            Duration idle,
            Duration toSignIn) {
        this.idle = idle;
        QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS) {
            @Override
            public Thread newThread(Runnable task) {
                Thread thread = new Thread(null, task, "http", SqlService.STACK_BYTES);
                thread.setDaemon(true);
                return thread;
            }
        };
        server = new Server(threads);
        strangers = new Strangers(server.getScheduler(), toSignIn);
        configuration.setSendServerVersion(false);
        // Table names are parts of paths, and may hold any character. No path names a file.
        configuration.setUriCompliance(UriCompliance.DEFAULT.with(
                "names",
                UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
        // Which names the certificate is good for is the client's to check.
        configuration.addCustomizer(new SecureRequestCustomizer(false));
        connector = listen(listening, port);
        // Users are refused at half of this. Here the port stops accepting.
        server.addBean(new NetworkConnectionLimit(2 * MOST_CONNECTIONS, connector));
        router = new Router(ready, authenticator, strangers);
        server.setHandler(router);
        server.setErrorHandler(new ErrorResponses());
    }

    private ServerConnector listen(Listening listening, int port) {
        Tls tls = listening.tls();
        SslContextFactory.Server secure = null;
        if (tls != null) {
            secure = new SslContextFactory.Server();
            secure.setSslContext(tls.context());
        }
        HttpConnectionFactory plain = new HttpConnectionFactory(configuration);
        plain.addEventListener(strangers);
        ServerConnector added =
                new ServerConnector(server, 1, 1, AbstractConnectionFactory.getFactories(secure, plain));
        added.setHost(listening.address().getHostAddress());
        added.setPort(port);
        added.setAcceptQueueSize(MAX_THREADS);
        added.setIdleTimeout(idle.toMillis());
        server.addConnector(added);
        return added;
    }

    /** Before the start: also serves there, for jobs, other servers and clients on this machine. */
    public void alsoOn(Listening listening, int port) {
        listen(listening, port);
    }

    /** Before the start: unless this server leads, requests go to the leader, at the port that follows from its first. */
    public void forward(Leadership leadership, IntUnaryOperator leaderPort) {
        server.setHandler((Handler) null);
        server.setHandler(new Front(router, strangers, leadership, leaderPort));
    }

    /** Holds those principals to their {@linkplain Shares share} of the threads, and to the limit on connections. */
    public void limit(Predicate<Principal> hasShare) {
        limited = hasShare;
        Shares shares = new Shares(MAX_THREADS, "HTTP requests", hasShare);
        router.admitWith(principal -> {
            if (connector.getConnectedEndPoints().size() > MOST_CONNECTIONS && hasShare.test(principal)) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "There are " + MOST_CONNECTIONS + " HTTP connections already",
                        "Try again when some have closed.");
            }
            return shares.take(principal, ErrorCode.UNAVAILABLE);
        });
    }

    /** Takes the refusals of the routes for jobs, which turn others away without asking the catalog. */
    public interface Refusals {
        void record(Principal principal, String path, StreamhouseException why);
    }

    public void auditWith(Refusals log) {
        router.auditWith(log);
    }

    /** For routes that have shares of their own. */
    public boolean hasShare(Principal principal) {
        return limited.test(principal);
    }

    /** Adds a route, before or after the start. A path that ends in {@code *} matches every path that starts so. */
    public void route(String method, String path, Route route) {
        router.add(method, path, route);
    }

    /** Adds a route that asks for no token. Its principal is nobody. */
    public void open(String method, String path, Route route) {
        router.open(path);
        router.add(method, path, route);
    }

    /** Hands every request below the root to a protocol that has its own errors and its own ways to log in. */
    public void mount(String root, Route route) {
        router.mount(root, route);
    }

    /** Adds {@code POST /v1/sql}, {@code POST /v1/kql}, {@code POST /v1/export} and {@code DELETE /v1/queries/ID}. */
    public void serve(SqlService sql) {
        SqlRoute statements = new SqlRoute(sql, Language.SQL);
        SqlRoute kql = new SqlRoute(sql, Language.KQL);
        route("POST", "/v1/kql", exchange -> {
            router.requireReady();
            kql.handle(exchange);
        });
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
                    "Cannot listen on port "
                            + Stream.of(server.getConnectors())
                                    .map(each -> Integer.toString(((ServerConnector) each).getPort()))
                                    .collect(Collectors.joining(" or "))
                            + ": " + StreamhouseException.describe(e),
                    "Stop what uses the port, or choose another with --port.",
                    e);
        }
    }

    /** What is served. */
    public Set<String> paths() {
        return router.paths();
    }

    public OpenCalls calls() {
        return router.calls;
    }

    /** The port that it listens on, once started. */
    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void close() {
        if (server.getHandler() instanceof Front front) {
            front.drain();
        }
        try {
            server.stop();
        } catch (Exception e) {
            LOG.warn("The HTTP server did not stop cleanly", e);
        }
    }
}
