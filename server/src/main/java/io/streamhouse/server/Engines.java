package io.streamhouse.server;

import io.streamhouse.server.runtime.EmbeddedFluss;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import java.util.concurrent.CompletableFuture;

/** Fluss, Flink and its SQL gateway. */
record Engines(FlussAddress fluss, HotStore hot, Flink flink) {
    static Engines start(Node node) {
        Parts parts = node.parts();
        Ports ports = node.ports();
        CompletableFuture<Flink> startingFlink = CompletableFuture.supplyAsync(() -> Flink.start(node), node.workers());
        EmbeddedFluss fluss;
        Flink flink;
        try {
            fluss = parts.own(EmbeddedFluss.start(node.home().resolve("fluss"), ports.fluss()));
        } finally {
            flink = parts.own(Parts.join(startingFlink));
        }
        return new Engines(fluss.address(), parts.own(FlussHotStore.connect(fluss.address())), flink);
    }
}
