package io.streamhouse.server.flink;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Key;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.runtime.util.ZooKeeperUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for what Flink's roles would fail without. */
final class Prerequisites {
    private static final Logger LOG = LoggerFactory.getLogger(Prerequisites.class);
    private static final int REMINDER_SECONDS = 10;

    private Prerequisites() {}

    static void awaitZooKeeper(Configuration options) throws InterruptedException {
        try (var zooKeeper =
                ZooKeeperUtils.startCuratorFramework(options, failure -> LOG.debug("No ZooKeeper yet", failure))) {
            while (!zooKeeper.asCuratorFramework().blockUntilConnected(REMINDER_SECONDS, TimeUnit.SECONDS)) {
                LOG.info("Waiting for ZooKeeper at {}", options.get(HighAvailabilityOptions.HA_ZOOKEEPER_QUORUM));
            }
        }
    }

    static void awaitStorage(Config config) throws InterruptedException {
        String storage = Key.FLINK_STORAGE.require(config.cluster().flink().storage());
        String probe = storage + "/.streamhouse-" + UUID.randomUUID();
        for (int attempt = 0; ; attempt++) {
            try (FileStore files = new RoutingFileStore(config.s3())) {
                files.replace(probe, new byte[0]);
                files.delete(probe);
                return;
            } catch (IOException e) {
                if (attempt % REMINDER_SECONDS == 0) {
                    LOG.warn("Waiting until files can be written at {}: {}", storage, StreamhouseException.describe(e));
                }
            }
            TimeUnit.SECONDS.sleep(1);
        }
    }
}
