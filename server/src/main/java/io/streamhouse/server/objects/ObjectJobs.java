package io.streamhouse.server.objects;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** The jobs that objects have, and the folder of each. Safe to share between threads. */
public final class ObjectJobs {
    private final Path root;
    private final URI server;
    private final JobTokens tokens;
    private final BooleanSupplier serverReady;
    private final Map<ContinuousObject.Kind, JobFactory> factories = new ConcurrentHashMap<>();

    /** No job starts before the server can answer it. */
    public ObjectJobs(Path root, URI server, JobTokens tokens, BooleanSupplier serverReady) {
        this.root = root;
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

    /** Those whose job should run, the oldest first. */
    public List<ContinuousObject> running(Image image) {
        return image.objects().values().stream()
                .filter(object -> serverReady.getAsBoolean() && object.ready() && factories.containsKey(object.kind()))
                .sorted(Comparator.comparingLong(ContinuousObject::id))
                .toList();
    }

    public JobFactory factory(ContinuousObject object) {
        return requireNonNull(factories.get(object.kind()));
    }

    /** The job, set to go on from its latest checkpoint unless it is to start afresh. None of the object may be running. */
    public JobGraph build(ContinuousObject object, boolean afresh) {
        Path folder = root.resolve(Long.toString(object.id()));
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Checkpoints checkpoints = new Checkpoints(folder);
        if (afresh) {
            checkpoints.discard();
        }
        JobGraph graph =
                factory(object).build(new JobContext(object, new CatalogEndpoint(server, tokens.of(object)), folder));
        // A job that Flink restarted by itself would hide its failures, and keep a plan that no longer fits.
        graph.getJobConfiguration().set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        if (graph.isCheckpointingEnabled()) {
            checkpoints.restore(graph);
        }
        return graph;
    }

    /** Removes the folders of all objects but those. */
    public void sweep(LongPredicate kept) {
        try (Stream<Path> listed = Files.isDirectory(root) ? Files.list(root) : Stream.empty()) {
            listed.filter(folder -> folder.getFileName().toString().matches("\\d+"))
                    .filter(folder ->
                            !kept.test(Long.parseLong(folder.getFileName().toString())))
                    .forEach(Checkpoints::delete);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
