package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.runtime.Logging;
import io.streamhouse.server.runtime.TemporaryFiles;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server, from its start to its stop. */
public final class Platform implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Platform.class);

    private final Parts parts = new Parts();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Config config;
    private final Ports ports;
    private final URI url;
    private final Tokens tokens;
    private volatile boolean ready;

    private Platform(Config config, Ports ports, Tokens tokens) {
        this.config = config;
        this.ports = ports;
        this.tokens = tokens;
        url = Listening.LOOPBACK.url(
                config.listening().equals(Listening.LOOPBACK) ? ports.first() : ports.internalHttp());
    }

    /** Returns once statements can run. */
    public static Platform start(Path dataDirectory, int port, @Nullable Path configFile) {
        Ports ports = new Ports(port);
        Config config = Config.load(configFile, System.getenv());
        try {
            DataHome home = DataHome.lock(dataDirectory, DirectoryMark.SERVER);
            Platform platform = null;
            try {
                String given = Objects.requireNonNullElse(System.getenv("STREAMHOUSE_ADMIN_TOKEN"), "")
                        .strip();
                platform = new Platform(config, ports, new Tokens(given.isEmpty() ? home.adminToken() : given));
                platform.assemble(platform.parts.own(home));
                return platform;
            } catch (IOException | RuntimeException e) {
                LOG.error("Streamhouse could not start", e);
                if (platform == null) {
                    home.close();
                } else {
                    platform.close();
                }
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

    private void assemble(DataHome home) throws IOException {
        Logging.toDirectory(home.resolve("logs"));
        TemporaryFiles.keepIn(home.resolve("tmp"));
        HttpServer http = new HttpServer(config.listening(), ports.first(), () -> ready, tokens::principal);
        if (url.getPort() != ports.first()) {
            http.alsoOnLoopback(url.getPort());
        }
        Node node = new Node(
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
        Catalog catalog = parts.own(new Catalog(
                home.catalogFile(),
                Objects.requireNonNullElse(config.secretKeyFile(), home.resolve("secret.key")),
                node.clock()));
        tokens.accept(catalog.accounts()::principal);
        parts.own(http).start();
        FileStore files = Leader.openWarehouse(node, catalog);
        Leader.start(node, Engines.start(node), catalog, files);
        LOG.info("The HTTP routes are {}", http.paths());
        home.announce(url, ports.first());
        ready = true;
        LOG.info("Streamhouse is ready at {}", url);
    }

    /** For clients on other machines, if the server listens for them. */
    public URI publicUrl() {
        return config.listening().url(ports.first());
    }

    /** For clients on this machine: on loopback, without TLS. */
    public URI url() {
        return url;
    }

    public String adminToken() {
        return tokens.admin();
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
        ready = false;
        parts.close();
        stopped.countDown();
    }
}
