package io.streamhouse.server.flight;

import io.grpc.Metadata;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.server.listen.Credentials;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.listen.Tls;
import io.streamhouse.sql.Settings;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Setting;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.apache.arrow.flight.CallHeaders;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightConstants;
import org.apache.arrow.flight.FlightProducer.CallContext;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.auth2.CallHeaderAuthenticator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** Arrow Flight SQL on its port. Every call carries its token and its settings, so the server keeps no sessions. */
public final class FlightSqlServer implements AutoCloseable {
    private static final int LONGEST_MESSAGE_BYTES = 4 << 20;
    /** More than there can be open statements, so that those that wait for their turn hold up no other call. */
    private static final int THREADS = 128;

    private static final int MOST_CONNECTIONS = 1000;
    private static final int MOST_CALLS_OF_A_CONNECTION = 100;
    private static final int IDLE_MINUTES = 2;
    private static final String AUTHORIZATION = "authorization";
    private static final Metadata.Key<String> AUTHORIZATION_KEY =
            Metadata.Key.of(AUTHORIZATION, Metadata.ASCII_STRING_MARSHALLER);

    private final FlightServer server;
    private final ExecutorService calls;

    private final EventLoopGroup loops;

    private FlightSqlServer(FlightServer server, ExecutorService calls, EventLoopGroup loops) {
        this.loops = loops;
        this.server = server;
        this.calls = calls;
    }

    /** Listens on the port, or with zero, on a free one. */
    public static FlightSqlServer start(
            Listening listening, int port, SqlService sql, Function<String, Optional<Principal>> tokens) {
        return start(listening, port, MOST_CONNECTIONS, Credentials.DEADLINE, sql, tokens);
    }

    static FlightSqlServer start(
            Listening listening,
            int port,
            int mostConnections,
            Duration toSignIn,
            SqlService sql,
            Function<String, Optional<Principal>> tokens) {
        Strangers strangers = new Strangers(
                toSignIn,
                headers -> signIn(headers.get(AUTHORIZATION_KEY), tokens).isPresent());
        EventLoopGroup loops = new NioEventLoopGroup(0, new DefaultThreadFactory("flight-io", true));
        Consumer<NettyServerBuilder> transport = builder -> configure(
                builder.channelFactory(strangers::newListener)
                        .bossEventLoopGroup(loops)
                        .workerEventLoopGroup(loops)
                        .intercept(strangers),
                listening.tls(),
                mostConnections);
        BufferAllocator allocator = new RootAllocator();
        ThreadPoolExecutor calls = new ThreadPoolExecutor(
                THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), Batches::thread);
        calls.allowCoreThreadTimeOut(true);
        FlightServer server = FlightServer.builder(
                        allocator,
                        Location.forGrpcInsecure(listening.address().getHostAddress(), port),
                        new Producer(new Batches(sql, allocator), allocator))
                .executor(calls)
                .transportHint("grpc.builderConsumer", transport)
                .maxInboundMessageSize(LONGEST_MESSAGE_BYTES)
                .headerAuthenticator(headers -> signIn(headers.get(AUTHORIZATION), tokens)
                        .orElseThrow(() -> CallStatus.UNAUTHENTICATED
                                .withDescription("Give a token, or a user with its token as the password")
                                .toRuntimeException()))
                .build();
        try {
            return new FlightSqlServer(server.start(), calls, loops);
        } catch (IOException e) {
            calls.shutdownNow();
            stop(loops);
            throw listening.cannotListen(port, "Flight SQL", e);
        }
    }

    private static void configure(NettyServerBuilder builder, @Nullable Tls tls, int mostConnections) {
        ConnectionLimit limit = new ConnectionLimit(mostConnections);
        builder.addTransportFilter(limit)
                .intercept(limit)
                .maxConcurrentCallsPerConnection(MOST_CALLS_OF_A_CONNECTION)
                .maxConnectionIdle(IDLE_MINUTES, TimeUnit.MINUTES);
        if (tls != null) {
            try {
                builder.sslContext(GrpcSslContexts.configure(SslContextBuilder.forServer(tls.keys()))
                        .build());
            } catch (SSLException e) {
                throw new IllegalStateException("gRPC does not take the certificate", e);
            }
        }
    }

    public int port() {
        return server.getPort();
    }

    /** The session of a call that has been let in. */
    static Session session(CallContext context) {
        String[] identity = context.peerIdentity().split("\0", 2);
        Session session = Session.of(new Principal(identity[0], identity[1]));
        CallHeaders headers = context.getMiddleware(FlightConstants.HEADER_KEY).headers();
        for (Setting setting : List.of(Setting.SCHEMA, Setting.TIER, Setting.FRESHNESS, Setting.WORKSPACE)) {
            session = Settings.with(session, setting, headers.get(setting.sql()));
        }
        return session;
    }

    /** Takes the token as a bearer's, or as its user's password. */
    private static Optional<CallHeaderAuthenticator.AuthResult> signIn(
            @Nullable String header, Function<String, Optional<Principal>> tokens) {
        String given = Objects.requireNonNullElse(header, "");
        Optional<Credentials.Basic> basic = Credentials.basic(given);
        String token = basic.map(Credentials.Basic::password)
                .or(() -> Credentials.bearer(given))
                .orElse(given);
        return tokens.apply(token)
                .filter(found -> !found.workspace().isEmpty()
                        && (basic.isEmpty() || basic.get().user().equals(found.name())))
                .map(principal -> admitted(principal, token));
    }

    private static CallHeaderAuthenticator.AuthResult admitted(Principal principal, String token) {
        return new CallHeaderAuthenticator.AuthResult() {
            @Override
            public String getPeerIdentity() {
                return principal.name() + "\0" + principal.workspace();
            }

            @Override
            public void appendToOutgoingHeaders(CallHeaders outgoing) {
                outgoing.insert(AUTHORIZATION, "Bearer " + token);
            }
        };
    }

    /** Takes no more calls. Those under way end as the statements are cancelled. */
    @Override
    public void close() {
        server.shutdown();
        calls.shutdown();
        Batches.thread(() -> {
                    try {
                        server.awaitTermination();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                    stop(loops);
                })
                .start();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for its threads.
    private static void stop(EventLoopGroup loops) {
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
