package io.streamhouse.server;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.server.runtime.EmbeddedFlink;
import io.streamhouse.server.runtime.EmbeddedFluss;
import io.streamhouse.server.runtime.EmbeddedGateway;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import java.util.concurrent.CompletableFuture;

/** Fluss, Flink and its SQL gateway. */
record Engines(FlussAddress fluss, HotStore hot, EmbeddedFlink flink) {
    static Engines start(Node node) {
        Parts parts = node.parts();
        Ports ports = node.ports();
        CompletableFuture<EmbeddedFlink> startingFlink = CompletableFuture.supplyAsync(
                () -> EmbeddedFlink.start(node.home().resolve("flink"), ports.flinkWeb()), node.workers());
        CompletableFuture<EmbeddedGateway> startingGateway = startingFlink.thenApplyAsync(
                started -> EmbeddedGateway.start(
                        ports.gateway(),
                        ports.flinkWeb(),
                        new CatalogEndpoint(node.url(), node.tokens().admin()),
                        node.warehouse().startsWith("/")),
                node.workers());
        EmbeddedFluss fluss;
        EmbeddedFlink flink;
        try {
            fluss = parts.own(EmbeddedFluss.start(node.home().resolve("fluss"), ports.fluss()));
        } finally {
            flink = parts.own(Parts.join(startingFlink));
            parts.own(Parts.join(startingGateway));
        }
        return new Engines(fluss.address(), parts.own(FlussHotStore.connect(fluss.address())), flink);
    }
}
