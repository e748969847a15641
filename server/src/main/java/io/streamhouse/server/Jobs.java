package io.streamhouse.server;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.jobs.IngestJob;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.control.CopyFolders;
import io.streamhouse.server.control.JobIds;
import io.streamhouse.server.control.JobRunner;
import io.streamhouse.server.control.Reconciler;
import io.streamhouse.server.objects.JobSite;
import io.streamhouse.server.objects.JobTokens;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.tiering.TieringJob;

/** The Flink jobs that the catalog asks for, and what keeps them running. */
record Jobs(Reconciler reconciler, ObjectJobs objects) {
    static Jobs start(Node node, Engines engines, Catalog catalog) {
        Config config = node.config();
        JobSite site = engines.flink().site();
        CatalogEndpoint endpoint = site.endpoint(node.tokens().jobs());
        boolean remote = !endpoint.cluster().isEmpty();
        JobIds ids = JobIds.of(
                node.tokens().jobs(), remote ? Edition.of(config, site, engines.fluss(), node.warehouse()) : "");
        if (remote) {
            node.http().calls().serve(node.http());
        }
        CopyFolders copies = new CopyFolders(catalog, node.home().resolve("copies"));
        JobTokens jobTokens =
                new JobTokens(catalog.store()::image, node.tokens().objectSecret());
        node.tokens().accept(jobTokens::principal);
        ObjectJobs objects = new ObjectJobs(site, node.url(), jobTokens, node.ready());
        Reconciler reconciler = node.parts()
                .own(new Reconciler(
                        catalog,
                        new JobRunner(engines.flink().cluster(), ids, node.clock()),
                        objects,
                        new TieringJob(
                                endpoint,
                                engines.fluss(),
                                node.warehouse(),
                                config.s3(),
                                config.tiering(),
                                site.scratch("tiering", node.scratch().resolve("tiering"))),
                        source -> new IngestJob(
                                endpoint,
                                engines.fluss(),
                                source.spec().kind(),
                                source.id(),
                                site.scratch("copies-" + source.id(), copies.of(source.id())),
                                config.egress())));
        reconciler.start();
        node.parts().repeat("copy-folders", CopyFolders.PERIOD, copies::round);
        return new Jobs(reconciler, objects);
    }
}
