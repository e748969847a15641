package io.streamhouse.server;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.jobs.IngestJob;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.control.CopyFolders;
import io.streamhouse.server.control.JobRunner;
import io.streamhouse.server.control.Reconciler;
import io.streamhouse.server.objects.JobTokens;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.tiering.TieringJob;

/** The Flink jobs that the catalog asks for, and what keeps them running. */
record Jobs(Reconciler reconciler, ObjectJobs objects) {
    static Jobs start(Node node, Engines engines, Catalog catalog) {
        Config config = node.config();
        CatalogEndpoint endpoint = new CatalogEndpoint(node.url(), node.tokens().jobs());
        CopyFolders copies = new CopyFolders(catalog, node.home().resolve("copies"));
        JobTokens jobTokens = new JobTokens(catalog.store()::image);
        node.tokens().accept(jobTokens::principal);
        ObjectJobs objects = new ObjectJobs(node.home().resolve("jobs"), node.url(), jobTokens, node.ready());
        Reconciler reconciler = node.parts()
                .own(new Reconciler(
                        catalog,
                        new JobRunner(engines.flink().cluster(), node.clock()),
                        objects,
                        new TieringJob(
                                endpoint,
                                engines.fluss(),
                                node.warehouse(),
                                config.s3(),
                                config.tiering(),
                                node.scratch().resolve("tiering").toString()),
                        source -> new IngestJob(
                                endpoint,
                                engines.fluss(),
                                source.spec().kind(),
                                source.id(),
                                copies.of(source.id()).toString(),
                                config.egress())));
        reconciler.start();
        node.parts().repeat("copy-folders", CopyFolders.PERIOD, copies::round);
        return new Jobs(reconciler, objects);
    }
}
