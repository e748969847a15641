package io.streamhouse.server.roles;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.DataHome;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.runtime.Logging;
import io.streamhouse.server.runtime.TemporaryFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.Security;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one role: locks its data directory, logs to standard output, and answers {@code GET /v1/health}. */
public final class RoleProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RoleProcess.class);

    private final DataHome home;
    private @Nullable HttpServer health;
    private volatile @Nullable Role role;

    private RoleProcess(DataHome home) {
        this.home = home;
    }

    /** Returns once the role has started. Until then its health is 503. */
    public static RoleProcess start(RoleName name, Config config, Path directory, int port) throws Exception {
        // A role that is started again may have a new IP address under its old name.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        RoleProcess process = new RoleProcess(DataHome.lock(directory, name.toString()));
        try {
            Logging.toStandardOutput();
            TemporaryFiles.keepIn(process.home.resolve("tmp"));
            if (!name.servesHealth()) {
                process.health = new HttpServer(
                        new Listening(config.cluster().node().bind(), null),
                        port,
                        process::isReady,
                        token -> Optional.empty());
                process.health.start();
            }
            process.role = name.start(new RoleContext(config, process.home, new Ports(port)));
            LOG.info(
                    "The role {} has started at {}",
                    name,
                    config.cluster().node().address());
            return process;
        } catch (Exception e) {
            if (!(e instanceof StreamhouseException known && known.getCause() == null)) {
                LOG.error("The role {} could not start", name, e);
            }
            process.close();
            throw e;
        }
    }

    private boolean isReady() {
        Role started = role;
        return started != null && started.isReady();
    }

    @Override
    public void close() throws IOException {
        Role started = role;
        role = null;
        try (home) {
            if (started != null) {
                started.close();
            }
        } finally {
            if (health != null) {
                health.close();
            }
        }
    }
}
