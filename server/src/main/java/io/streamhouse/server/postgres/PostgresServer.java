package io.streamhouse.server.postgres;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.sql.SqlService;
import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Postgres protocol on its port, with a thread for each connection. */
public final class PostgresServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresServer.class);
    private static final int WATCH_MILLIS = 100;
    /** Beyond the limit on connections, so that a full server can still be told to cancel, and can say that it is full. */
    private static final int SPARE_SOCKETS = 50;

    private final Catalog catalog;
    private final SqlService sql;
    private final Function<String, Optional<Principal>> tokens;
    private final int limit;
    private final @Nullable SSLContext tls;
    private final ServerSocket listener;
    private final Semaphore places;
    private final Shares shares;
    private final SecureRandom random = new SecureRandom();
    /** By the key that cancels: a process id in its upper half, and a secret in its lower. */
    private final Map<Long, Activity> connections = new ConcurrentHashMap<>();

    private PostgresServer(
            ServerSocket listener,
            Listening listening,
            int limit,
            Catalog catalog,
            SqlService sql,
            Function<String, Optional<Principal>> tokens) {
        this.listener = listener;
        this.catalog = catalog;
        this.sql = sql;
        this.tokens = tokens;
        this.limit = limit;
        tls = listening.tls() == null ? null : listening.tls().context();
        shares = new Shares(limit, "connections", catalog.guard()::hasShare);
        places = new Semaphore(limit);
    }

    /** Listens on the port, or with zero, on a free one. */
    public static PostgresServer start(
            Listening listening,
            int port,
            int mostConnections,
            Catalog catalog,
            SqlService sql,
            Function<String, Optional<Principal>> tokens)
            throws IOException {
        ServerSocket listener = new ServerSocket();
        try {
            PostgresServer server = new PostgresServer(listener, listening, mostConnections, catalog, sql, tokens);
            listener.setReuseAddress(true);
            listener.bind(listening.at(port), mostConnections);
            listener.setSoTimeout(WATCH_MILLIS);
            PgCatalog.register(catalog);
            spawn("postgres-listener", server::listen);
            return server;
        } catch (BindException e) {
            listener.close();
            throw listening.cannotListen(port, "the Postgres protocol", e);
        } catch (IOException | RuntimeException e) {
            listener.close();
            throw e;
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    private void listen() {
        int processId = 0;
        while (!listener.isClosed()) {
            connections.values().forEach(Activity::watch);
            try {
                Socket socket = listener.accept();
                processId = processId % Integer.MAX_VALUE + 1;
                accept(socket, (long) processId << Integer.SIZE | Integer.toUnsignedLong(random.nextInt()));
            } catch (SocketTimeoutException e) {
                LOG.trace("No client came");
            } catch (IOException e) {
                LOG.debug("Could not accept a connection", e);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WATCH_MILLIS));
            }
        }
        connections.values().forEach(Activity::end);
    }

    private void accept(Socket socket, long key) throws IOException {
        if (connections.size() >= limit + SPARE_SOCKETS) {
            socket.close();
            return;
        }
        Activity activity = new Activity(socket);
        connections.put(key, activity);
        spawn("postgres-" + (key >>> Integer.SIZE), () -> {
            try {
                serve(socket, activity, key);
            } catch (IOException e) {
                LOG.debug("A connection broke", e);
            } catch (OutOfMemoryError | StackOverflowError e) {
                LOG.warn("A connection asked for too much, and was closed", e);
            } finally {
                connections.remove(key);
                activity.end();
            }
        });
    }

    private void serve(Socket socket, Activity activity, long key) throws IOException {
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        Login login = new Login(socket, tls);
        try {
            Variables variables = login.run(
                    tokens,
                    catalog.guard(),
                    other -> Optional.ofNullable(connections.get(other)).ifPresent(Activity::cancel));
            if (variables != null) {
                Shares.Place place = admit(variables.session().principal());
                try (place) {
                    converse(login.wire(), variables, activity, key);
                }
            }
        } catch (RuntimeException e) {
            login.wire().report("FATAL", Refusal.of(e));
            login.wire().flush();
        }
    }

    private Shares.Place admit(Principal principal) {
        try {
            return shares.take(principal);
        } catch (StreamhouseException e) {
            throw new Refusal("53300", String.valueOf(e.getMessage()), "Close some, or raise postgres.connections.");
        }
    }

    private void converse(Wire wire, Variables variables, Activity activity, long key) throws IOException {
        if (!places.tryAcquire()) {
            throw new Refusal(
                    "53300",
                    "There are " + limit + " connections already",
                    "Close some, or raise postgres.connections.");
        }
        int processId = (int) (key >>> Integer.SIZE);
        try (SessionState state = new SessionState(catalog, variables);
                Conversation conversation = new Conversation(wire, sql, state, activity, processId)) {
            activity.admit();
            wire.begin().int32(0).send('R');
            wire.begin().int32(processId).int32((int) key).send('K');
            conversation.run();
        } finally {
            places.release();
        }
    }

    private static void spawn(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, SqlService.STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
    }

    /** Ends every connection, and cancels its statement. */
    @Override
    public void close() throws IOException {
        listener.close();
        connections.values().forEach(Activity::end);
    }
}
