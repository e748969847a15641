package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.runtime.fluss.EmbeddedFluss;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fluss, Flink and its SQL gateway. */
record Engines(FlussAddress fluss, HotStore hot, Flink flink) {
    private static final Logger LOG = LoggerFactory.getLogger(Engines.class);
    private static final long RETRY_MILLIS = 1_000;

    static Engines start(Node node) throws InterruptedException {
        Parts parts = node.parts();
        Ports ports = node.ports();
        CompletableFuture<Flink> startingFlink = CompletableFuture.supplyAsync(() -> Flink.start(node), node.workers());
        FlussAddress fluss;
        Flink flink;
        try {
            fluss = embedsFluss(node.config())
                    ? parts.own(EmbeddedFluss.start(node.home().resolve("fluss"), ports.zooKeeper()))
                            .address()
                    : node.config().cluster().fluss().address();
        } finally {
            flink = parts.own(Parts.join(startingFlink));
        }
        return new Engines(fluss, parts.own(connect(fluss, node.config())), flink);
    }

    static boolean embedsFluss(Config config) {
        return config.cluster().fluss().servers().isEmpty();
    }

    /** A Fluss of other processes is waited for, as long as it takes. */
    private static HotStore connect(FlussAddress fluss, Config config) throws InterruptedException {
        while (true) {
            try {
                return FlussHotStore.connect(fluss);
            } catch (StreamhouseException e) {
                if (embedsFluss(config) || e.code() != ErrorCode.UNAVAILABLE) {
                    throw e;
                }
                LOG.warn("Waiting for Fluss: {}", e.getMessage());
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }
}
