package io.streamhouse.server.objects;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** The jobs that objects have, and the folder of each. Safe to share between threads. */
public final class ObjectJobs {
    private final JobSite site;
    private final URI server;
    private final JobTokens tokens;
    private final BooleanSupplier serverReady;
    private final Map<ContinuousObject.Kind, JobFactory> factories = new ConcurrentHashMap<>();

    /** The planner reaches this server at the given address. No job starts before the server can answer it. */
    public ObjectJobs(JobSite site, URI server, JobTokens tokens, BooleanSupplier serverReady) {
        this.site = site;
        this.server = server;
        this.tokens = tokens;
        this.serverReady = serverReady;
    }

    void register(ContinuousObject.Kind kind, JobFactory factory) {
        factories.put(kind, factory);
    }

    CatalogEndpoint endpoint(Principal principal) {
        return new CatalogEndpoint(server, tokens.of(principal));
    }

    public JobSite site() {
        return site;
    }

    /** Until then it is not known which objects have jobs. */
    public boolean isReady() {
        return serverReady.getAsBoolean();
    }

    /** Those whose job should run, the oldest first. */
    public List<ContinuousObject> running(Image image) {
        return image.objects().values().stream()
                .filter(object -> object.ready() && factories.containsKey(object.kind()))
                .sorted(Comparator.comparingLong(ContinuousObject::id))
                .toList();
    }

    public JobFactory factory(ContinuousObject object) {
        return requireNonNull(factories.get(object.kind()));
    }

    /** The job, set to go on from its latest checkpoint unless it is to start afresh. None of the object may be running. */
    public JobGraph build(ContinuousObject object, boolean afresh) {
        try {
            JobFolder folder = site.folder(object.id());
            if (folder.isShared()) {
                SharedCheckpoints checkpoints =
                        SharedCheckpoints.next(site.files(), folder.file("checkpoints"), afresh);
                return build(object, folder, checkpoints.directory(), checkpoints::restore);
            }
            Checkpoints checkpoints = new Checkpoints(Path.of(folder.location()));
            if (afresh) {
                checkpoints.discard();
            }
            return build(object, folder, "file:" + checkpoints.directory(), checkpoints::restore);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private JobGraph build(ContinuousObject object, JobFolder folder, String checkpoints, Consumer<JobGraph> restore) {
        JobGraph graph =
                factory(object).build(new JobContext(object, site.endpoint(tokens.of(object)), folder, checkpoints));
        // A job that Flink restarted by itself would hide its failures, and keep a plan that no longer fits.
        graph.getJobConfiguration().set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        if (graph.isCheckpointingEnabled()) {
            restore.accept(graph);
        }
        return graph;
    }

    /** Removes the folders of all objects but those. It asks after it has listed them, so that a new object's is safe. */
    public void sweep(Supplier<Set<Long>> kept) {
        try {
            Set<Long> folders = new HashSet<>(site.folders());
            folders.removeAll(kept.get());
            for (long id : folders) {
                site.remove(id);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
