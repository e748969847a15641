package io.streamhouse.server;

import io.streamhouse.catalog.client.Authorities;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Key;
import io.streamhouse.server.control.JobCluster;
import io.streamhouse.server.flink.RemoteFlink;
import io.streamhouse.server.flink.StoreFileSystems;
import io.streamhouse.server.objects.JobSite;
import io.streamhouse.server.runtime.flink.EmbeddedFlink;
import io.streamhouse.server.runtime.flink.EmbeddedGateway;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.flink.core.fs.FileSystem;

/** The Flink that this server's jobs run on, its SQL gateway, and what jobs there can reach. */
record Flink(JobCluster cluster, JobSite site, EmbeddedGateway gateway) implements AutoCloseable {
    /** Flink runs in this process unless the settings name one elsewhere. */
    static boolean isRemote(ClusterConfig settings) {
        return settings.flink().url() != null
                || (settings.flink().storage() != null && !settings.zooKeepers().isEmpty());
    }

    static Flink start(Node node) {
        ClusterConfig settings = node.config().cluster();
        boolean remote = isRemote(settings);
        JobSite site = remote ? remoteSite(node.config()) : ownSite(node);
        site.requireNoneLeftIn(node.home().resolve(""));
        JobCluster cluster = remote ? new RemoteFlink(settings) : embedded(node, site);
        try {
            return new Flink(
                    cluster,
                    site,
                    EmbeddedGateway.start(
                            settings.node().bind(),
                            node.ports().gateway(),
                            cluster.clientOptions(),
                            site.endpoint(node.tokens().admin()),
                            node.warehouse().startsWith("/")
                                    && (!remote || node.config().warehouse() != null)));
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    private static JobCluster embedded(Node node, JobSite site) {
        if (site.isShared()) {
            FileSystem.initialize(
                    StoreFileSystems.options(site.location(""), node.config().s3()), null);
        }
        return EmbeddedFlink.start(node.home().resolve("flink"), node.ports().flinkWeb());
    }

    private static JobSite remoteSite(Config config) {
        ClusterConfig settings = config.cluster();
        List<URI> servers = Key.SERVER_URL.require(settings.servers().urls());
        Path authority = settings.servers().authority();
        return JobSite.shared(
                Key.FLINK_STORAGE.require(settings.flink().storage()),
                config.s3(),
                new CatalogEndpoint(
                        servers.get(0), "", authority == null ? null : Authorities.read(authority), servers));
    }

    /** With the catalog in a database, the next leader may have another data directory. */
    private static JobSite ownSite(Node node) {
        ClusterConfig settings = node.config().cluster();
        if (settings.flink().storage() == null && settings.catalog().url() == null) {
            return JobSite.local(node.home().resolve(""), node.url());
        }
        return JobSite.shared(
                Objects.requireNonNullElse(settings.flink().storage(), node.warehouse() + "/.flink"),
                node.config().s3(),
                new CatalogEndpoint(node.url(), ""));
    }

    @Override
    public void close() throws IOException {
        try (site;
                cluster) {
            gateway.close();
        }
    }
}
