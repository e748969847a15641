package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.lease.Candidate;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.catalog.service.lease.SharedDatabase;
import io.streamhouse.catalog.service.store.Seal;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Key;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.listen.Leadership;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.listen.Relay;
import io.streamhouse.server.runtime.FatalErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of the servers that share a catalog. It passes its clients' work to the leader until it wins the lease. A leader that loses the
 * lease ends its process, since all that it has in memory is then out of date.
 */
final class Candidacy implements Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Candidacy.class);

    private static final int CLOSING_SECONDS = 2;

    /** Starts all that a leader does. */
    interface Lead {
        void start(Catalog catalog) throws IOException;
    }

    private final Lease lease;
    private volatile CompletableFuture<Void> prepared = new CompletableFuture<>();
    private volatile boolean leading;
    private volatile boolean stopping;

    Candidacy(Config config, Ports ports) {
        ClusterConfig.CatalogDatabase catalog = config.cluster().catalog();
        lease = new Lease(
                database(Key.CATALOG_URL.require(catalog.url()), catalog.password()),
                new Candidate(config.cluster().node().address(), ports.first(), catalog.lease()));
    }

    private static SharedDatabase database(String text, @Nullable String password) {
        PostgresUrl url;
        try {
            url = PostgresUrl.parse(text, Egress.OPEN);
        } catch (StreamhouseException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, Key.CATALOG_URL + " cannot be used. " + e.getMessage(), e.hint());
        }
        return new SharedDatabase(url.toString(), patience -> {
            Map<String, String> more = new HashMap<>();
            more.put("connectTimeout", Long.toString(patience.toSeconds()));
            if (password != null) {
                more.put("password", password);
            }
            return Link.connect(url, patience, more);
        });
    }

    /** The key that all servers have. None may make one of its own. */
    static Path keyFile(Config config) {
        Path file = Key.SECRET_KEY_FILE.require(config.secretKeyFile());
        if (!Files.exists(file)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "There is no secret key in " + file,
                    "With catalog.url, give every server the same one. openssl rand -hex 32 makes one.");
        }
        return file;
    }

    /** Opens the ports of the other protocols, and waits for the catalog's database. */
    void join(Node node) throws IOException, InterruptedException {
        Listening listening = node.config().listening();
        Ports ports = node.ports();
        Parts parts = node.parts();
        parts.own(Relay.start(
                listening,
                ports.postgres(),
                "the Postgres protocol",
                this,
                at -> new Ports(at).internalPostgres(),
                true));
        parts.own(
                Relay.start(listening, ports.flight(), "Flight SQL", this, at -> new Ports(at).internalFlight(), true));
        parts.own(Relay.start(
                listening, ports.redis(), "the Redis protocol", this, at -> new Ports(at).internalRedis(), false));
        lease.join(agreements(node));
    }

    private List<Lease.Agreement> agreements(Node node) throws IOException {
        boolean alone = Engines.embedsFluss(node.config()) || node.config().warehouse() == null;
        return List.of(
                new Lease.Agreement(
                        "secret key",
                        HexFormat.of().formatHex(new Seal(keyFile(node.config())).derive("check")),
                        "The secret key is not the one that the catalog in " + lease.database() + " was made with",
                        "Give every server the same secret_key_file."),
                new Lease.Agreement(
                        "data directory",
                        alone ? node.home().identity() : "",
                        alone
                                ? "This server would keep tables in its data directory, and the catalog in "
                                        + lease.database() + " does not belong to that directory"
                                : "The catalog in " + lease.database()
                                        + " belongs to one server, which keeps tables in its data directory",
                        "Servers can share a catalog only if all have had warehouse and fluss.servers from the start."));
    }

    /** Returns once some server runs statements, and this one leads or has prepared to. */
    void contend(Node node, Supplier<CompletableFuture<Void>> prepare, Lead lead) throws InterruptedException {
        onceDone(lease.lost(), reason -> halt("it no longer leads: " + reason, null), Runnable::run);
        onceDone(lease.contend(), epoch -> lead(node, lead, epoch), node.workers());
        while (lease.holder().isEmpty()) {
            Thread.sleep(LOOK.toMillis());
        }
        if (lease.epoch() == 0) {
            prepared = prepare.get().completeOnTimeout(null, HOLD.toSeconds(), TimeUnit.SECONDS);
        }
        while (!isReady()) {
            Thread.sleep(LOOK.toMillis());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both actions end the process if they fail.
    private static <T> void onceDone(CompletableFuture<T> event, Consumer<T> action, Executor thread) {
        event.thenAcceptAsync(action, thread);
    }

    private void lead(Node node, Lead lead, long epoch) {
        LOG.info("This server takes the lead, with epoch {}", epoch);
        try {
            lead.start(node.parts().own(new Catalog(lease, keyFile(node.config()), node.clock())));
            leading = true;
            lease.serve(true);
            LOG.info("This server leads");
        } catch (IOException | RuntimeException | Error e) {
            lease.close();
            halt("it could not take the lead: " + StreamhouseException.describe(e), e);
        }
    }

    private void halt(String reason, @Nullable Throwable cause) {
        if (stopping) {
            return;
        }
        try {
            LOG.error("The server stops because {}", reason, cause);
            System.err.println("Streamhouse stopped because " + reason + "\nStart it again.");
        } finally {
            Runtime.getRuntime().halt(FatalErrors.EXIT_STATUS);
        }
    }

    @Override
    public boolean servesHere() {
        return leading && lease.isHeld();
    }

    @Override
    public boolean isReady() {
        return isWorthWaiting() && (leading || prepared.isDone());
    }

    @Override
    public boolean isWorthWaiting() {
        return lease.wasServedWithin(HOLD);
    }

    @Override
    public Optional<Lease.Holder> holder() {
        return lease.holder();
    }

    @Override
    public Duration withdraw() {
        return lease.epoch() == 0 ? Duration.ZERO : lease.serve(false);
    }

    /** The parts get a moment to close as the leader's. One that waits for the database must not wait for ever. */
    void prepareToStop() {
        stopping = true;
        CompletableFuture.delayedExecutor(CLOSING_SECONDS, TimeUnit.SECONDS).execute(this::resign);
    }

    /** Lets another server take over at once. From now on the catalog refuses this one. */
    void resign() {
        lease.close();
    }
}
