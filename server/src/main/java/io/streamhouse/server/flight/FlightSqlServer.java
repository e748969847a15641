package io.streamhouse.server.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.Settings;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Setting;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.arrow.flight.CallHeaders;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightConstants;
import org.apache.arrow.flight.FlightProducer.CallContext;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.auth2.CallHeaderAuthenticator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Arrow Flight SQL on a loopback port. Every call carries its token and its settings, so the server keeps no sessions. */
public final class FlightSqlServer implements AutoCloseable {
    private static final int LONGEST_MESSAGE_BYTES = 4 << 20;
    private static final int THREADS = 16;
    private static final String AUTHORIZATION = "authorization";

    private final FlightServer server;
    private final ExecutorService calls;

    private FlightSqlServer(FlightServer server, ExecutorService calls) {
        this.server = server;
        this.calls = calls;
    }

    /** Listens on the port, or with zero, on a free one. */
    public static FlightSqlServer start(int port, SqlService sql, Function<String, Optional<Principal>> tokens) {
        BufferAllocator allocator = new RootAllocator();
        ExecutorService calls = Executors.newFixedThreadPool(THREADS, Batches::thread);
        FlightServer server = FlightServer.builder(
                        allocator,
                        Location.forGrpcInsecure("127.0.0.1", port),
                        new Producer(new Batches(sql, allocator), allocator))
                .executor(calls)
                .maxInboundMessageSize(LONGEST_MESSAGE_BYTES)
                .headerAuthenticator(headers -> authenticate(headers, tokens))
                .build();
        try {
            return new FlightSqlServer(server.start(), calls);
        } catch (IOException e) {
            calls.shutdownNow();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "Port " + port + ", for Flight SQL, is in use",
                    "Stop what uses it, or choose other ports with --port.",
                    e);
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
    private static CallHeaderAuthenticator.AuthResult authenticate(
            CallHeaders headers, Function<String, Optional<Principal>> tokens) {
        String given = Objects.requireNonNullElse(headers.get(AUTHORIZATION), "");
        boolean basic = given.startsWith("Basic ");
        String pair = basic ? decoded(given.substring("Basic ".length())) : "";
        String token = basic ? pair.substring(pair.indexOf(':') + 1) : given.replaceFirst("^Bearer ", "");
        Principal principal = tokens.apply(token)
                .filter(found -> !found.workspace().isEmpty() && (!basic || pair.equals(found.name() + ":" + token)))
                .orElseThrow(() -> CallStatus.UNAUTHENTICATED
                        .withDescription("Give a token, or a user with its token as the password")
                        .toRuntimeException());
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

    private static String decoded(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException e) {
            return "";
        }
    }

    /** Takes no more calls. Those under way end as the statements are cancelled. */
    @Override
    public void close() {
        server.shutdown();
        calls.shutdown();
    }
}
