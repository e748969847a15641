package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.Seal;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.objects.JobTokens;
import io.streamhouse.server.roles.Role;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.Logging;
import io.streamhouse.server.runtime.TemporaryFiles;
import io.streamhouse.server.runtime.Understudy;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server, from its start to its stop. The configuration says which of the catalog, Fluss and Flink are inside it. */
public final class Platform implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(Platform.class);

    private final Parts parts = new Parts();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Node node;
    private final @Nullable Candidacy candidacy;

    private volatile boolean ready;

    private Platform(Config config, DataHome home, Ports ports) throws IOException {
        candidacy = config.cluster().catalog().url() == null ? null : new Candidacy(config, ports);
        Tokens tokens = Tokens.of(
                System.getenv("STREAMHOUSE_ADMIN_TOKEN"),
                home,
                candidacy != null
                        ? new Seal(Candidacy.keyFile(config))
                        // Jobs on another Flink outlive even a lone server.
                        : Flink.isRemote(config.cluster()) ? new Seal(ownKeyFile(config, home)) : null);
        HttpServer http = new HttpServer(config.listening(), ports.first(), () -> ready, tokens::principal);
        URI url = Listening.LOOPBACK.url(ports.first());
        boolean reached =
                candidacy != null || !config.cluster().servers().urls().isEmpty();
        if (reached || !config.listening().equals(Listening.LOOPBACK)) {
            Listening internal = reached ? new Listening(config.cluster().node().bind(), null) : Listening.LOOPBACK;
            http.alsoOn(internal, ports.internalHttp());
            url = (internal.address().isAnyLocalAddress() ? Listening.LOOPBACK : internal).url(ports.internalHttp());
        }
        node = new Node(
                config,
                home,
                ports,
                url,
                tokens,
                http,
                () -> ready,
                parts,
                parts.workers("platform"),
                Clock.systemUTC());
    }

    private static Path ownKeyFile(Config config, DataHome home) {
        return Objects.requireNonNullElse(config.secretKeyFile(), home.resolve("secret.key"));
    }

    /** Returns once statements can run. The log goes to the data directory. */
    public static Platform start(Path dataDirectory, int port, @Nullable Path configFile) {
        Ports ports = new Ports(port);
        Config config = Config.load(configFile, System.getenv());
        try {
            DataHome home = DataHome.lock(dataDirectory, DirectoryMark.SERVER);
            try {
                Logging.toDirectory(home.resolve("logs"));
                TemporaryFiles.keepIn(home.resolve("tmp"));
                return start(config, home, ports, home);
            } catch (IOException | RuntimeException e) {
                LOG.error("Streamhouse could not start", e);
                home.close();
                throw e;
            }
        } catch (IOException e) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "The data directory " + dataDirectory + " cannot be used: "
                            + e.getClass().getSimpleName() + " " + e.getMessage(),
                    "Check that it is a directory that you may write to, and that its disk has room.",
                    e);
        }
    }

    /** The same, as one role of a cluster. */
    public static Platform start(RoleContext context) throws IOException {
        return start(context.config(), context.home(), context.ports(), () -> {});
    }

    private static Platform start(Config config, DataHome home, Ports ports, AutoCloseable last) throws IOException {
        Platform platform = new Platform(config, home, ports);
        try {
            platform.assemble();
            platform.parts.ownToTheEnd(last);
            return platform;
        } catch (IOException | RuntimeException e) {
            platform.close();
            throw e;
        } catch (InterruptedException e) {
            platform.close();
            Thread.currentThread().interrupt();
            throw new StreamhouseException(ErrorCode.UNAVAILABLE, "The start was interrupted", "Start it again.", e);
        }
    }

    private void assemble() throws IOException, InterruptedException {
        FileStore files = parts.own(new RoutingFileStore(node.config().s3()));
        if (candidacy == null) {
            Catalog own = parts.own(
                    new Catalog(node.home().catalogFile(), ownKeyFile(node.config(), node.home()), node.clock()));
            node.tokens().accept(own.accounts()::principal);
            // Jobs on another Flink are already calling, and must be told to wait rather than that their token is
            // wrong.
            node.tokens().accept(new JobTokens(own.store()::image, node.tokens().objectSecret())::principal);
            parts.own(node.http()).start();
            Leader.checkWarehouse(node, own, files);
            lead(Engines.start(node), own, files);
        } else {
            node.http().forward(candidacy, first -> new Ports(first).internalHttp());
            parts.own(node.http()).start();
            candidacy.join(node);
            Engines engines = Engines.start(node);
            candidacy.contend(
                    node,
                    () -> Understudy.start(
                            node.scratch().resolve("understudy"), engines.hot(), files, node.warehouse()),
                    shared -> {
                        node.tokens().accept(shared.accounts()::principal);
                        Leader.checkWarehouse(node, shared, files);
                        lead(engines, shared, files);
                    });
            announce();
        }
        LOG.info("Streamhouse is ready at {}", node.url());
    }

    private void lead(Engines engines, Catalog opened, FileStore files) throws IOException {

        Leader.start(node, engines, opened, files);
        LOG.info("The HTTP routes are {}", node.http().paths());
        announce();
        ready = true;
    }

    private synchronized void announce() throws IOException {
        node.home().announce(node.url(), node.ports().first());
    }

    @Override
    public boolean isReady() {
        return candidacy == null ? ready : candidacy.isReady();
    }

    /** For clients on other machines, if the server listens for them. */
    public URI publicUrl() {
        return node.config().listening().url(node.ports().first());
    }

    /** For clients on this machine: without TLS. */
    public URI url() {
        return node.url();
    }

    public String adminToken() {
        return node.tokens().admin();
    }

    /** Returns once it has been closed, or the thread is interrupted. */
    public void awaitStop() {
        try {
            stopped.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public synchronized void close() {
        if (candidacy != null && stopped.getCount() > 0) {
            // First, so that what is still under way is cut off and sent to the next leader, not answered with an
            // error.
            node.http().close();
            candidacy.prepareToStop();
        }
        ready = false;
        parts.close();
        if (candidacy != null) {
            candidacy.resign();
        }
        stopped.countDown();
    }
}
