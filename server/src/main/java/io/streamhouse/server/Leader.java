package io.streamhouse.server;

import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Restores;
import io.streamhouse.catalog.service.access.Audit;
import io.streamhouse.catalog.service.freshness.Freshness;
import io.streamhouse.catalog.service.read.Moments;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.server.control.HotUpkeep;
import io.streamhouse.server.control.SourceCare;
import io.streamhouse.server.routes.CatalogRoutes;
import io.streamhouse.server.runtime.Rehearsal;
import io.streamhouse.sql.SqlService;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.Lakes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** Starts all that the holder of the catalog does: jobs, statements, protocols and upkeep. */
final class Leader {
    private Leader() {}

    static void checkWarehouse(Node node, Catalog catalog, FileStore files) {
        WarehouseChecks.requireUnmoved(catalog.store().image(), node.warehouse());

        // Later, a warehouse that is out of reach is an outage, which the hot tier must be there to bridge.
        if (catalog.store().image().lakes().isEmpty()) {
            WarehouseChecks.requireWritable(files, node.warehouse());
        }
    }

    static void start(Node node, Engines engines, Catalog catalog, FileStore files) throws IOException {
        Stream.concat(
                        node.home().restoreLabel().stream(),
                        Stream.ofNullable(node.config().restoreLabel()))
                .forEach(label -> Restores.note(catalog.store(), label));
        node.http()
                .limit(principal ->
                        !principal.equals(Tokens.JOBS) && catalog.guard().hasShare(principal));
        CountDownLatch tieringStarted = new CountDownLatch(1);
        CompletableFuture<Void> rehearsal =
                Rehearsal.start(catalog.store().image(), engines.hot(), tieringStarted, node.workers());
        node.http()
                .auditWith((principal, path, why) -> catalog.audit().count(principal, "call", path, why.getMessage()));
        CatalogRoutes.add(node.http(), IngestCatalog.class, catalog.ingest(), Tokens.JOBS);
        CatalogRoutes.add(node.http(), TieringCatalog.class, catalog.tiering(), Tokens.JOBS, tieringStarted::countDown);
        Jobs jobs = Jobs.start(node, engines, catalog);

        Path cached = node.scratch().resolve("cache");
        Lakes lakes = new Lakes(
                files, node.warehouse(), catalog.tiering(), node.scratch().resolve("lake"));
        DiskFileCache cache = node.parts()
                .own(new DiskFileCache(
                        files, node.localWarehouse(), cached, node.config().cacheBytes()));
        Core core = new Core(node, catalog, engines.hot(), lakes, cache, jobs);
        SqlService.Storage storage = new SqlService.Storage(
                catalog.reads(), core.hot(), lakes, cache, core.scratch("sql"), List.of(node.localWarehouse(), cached));
        Protocols.serve(core, StatementChain.start(core, storage));
        startRounds(core);
        Parts.join(rehearsal);
    }

    private static void startRounds(Core core) {
        Catalog catalog = core.catalog();
        Node node = core.node();
        Parts parts = core.parts();
        parts.repeat("freshness", Freshness.PERIOD, catalog.freshness()::sample);
        parts.repeat("audit", Audit.PERIOD, catalog.audit()::flush);
        parts.repeat("moments", Moments.IDLE_LIMIT, catalog.moments()::sweep);
        parts.repeat(
                "source-care",
                SourceCare.PERIOD,
                new SourceCare(catalog, core.jobs().reconciler(), core.config().egress(), node.workers(), node.clock())
                        ::round);
        parts.repeat(
                "hot-upkeep",
                HotUpkeep.PERIOD,
                new HotUpkeep(catalog.store()::image, core.hot(), core.config().hotRetention(), node.clock())::round);
    }
}
