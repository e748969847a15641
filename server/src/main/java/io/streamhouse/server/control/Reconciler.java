package io.streamhouse.server.control;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.ServiceJob;
import io.streamhouse.server.objects.JobContext;
import io.streamhouse.server.objects.JobFactory;
import io.streamhouse.server.objects.ObjectJobs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes Flink run what the catalog says should run. It stores nothing, so a crash anywhere is mended by the next round. */
public final class Reconciler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
    private static final long ROUND_MILLIS = 1_000;
    private static final long STARTING_ROUND_MILLIS = 200;
    private static final long STOPPING_ROUND_MILLIS = 50;

    private final Catalog catalog;
    private final JobRunner jobs;
    private final ObjectJobs objects;
    private final Service tiering;
    private final Function<SourceRecord, Service> ingest;
    private final Thread thread = new Thread(this::run, "reconciler");

    /** For each source whose job is known to have stopped, its epoch at the time. */
    private volatile Map<Long, Long> stopped = Map.of();

    /** The objects whose folders the last sweep left. */
    private @Nullable Set<Long> withFolders;

    private CompletableFuture<?> sweeping = CompletableFuture.completedFuture(null);
    private volatile boolean closed;

    /** Takes the tiering job, and the ingest job for each source. */
    public Reconciler(
            Catalog catalog,
            JobRunner jobs,
            ObjectJobs objects,
            Service tiering,
            Function<SourceRecord, Service> ingest) {
        this.catalog = catalog;
        this.jobs = jobs;
        this.objects = objects;
        this.tiering = tiering;
        this.ingest = ingest;
    }

    public void start() {
        catalog.systemTables().registerScoped("jobs", this::jobRows);
        thread.setDaemon(true);
        thread.start();
    }

    /** Whether the job of a paused or dropped source has let go of its database. */
    boolean hasStopped(SourceRecord source) {
        return stopped.getOrDefault(source.id(), -1L) >= source.epoch();
    }

    private void run() {
        while (!closed) {
            try {
                try {
                    step();
                } catch (RuntimeException e) {
                    if (!closed) {
                        LOG.warn("The jobs could not be reconciled", e);
                        Thread.sleep(ROUND_MILLIS);
                    }
                }
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    /** The catalog is read after Flink's list, so that a server that no longer leads cancels nothing of its successor's. */
    @SuppressWarnings("ReferenceEquality") // An edit that changes no object keeps their map.
    private void step() throws InterruptedException {
        Map<Long, List<JobCluster.Listed>> listed = jobs.list();
        Image image = catalog.store().image();
        long waitMillis = round(image, listed);
        catalog.store()
                .await(next -> next.objects() != image.objects() || !goals(next).equals(goals(image)), waitMillis);
    }

    private static Map<Long, SourceRecord.Goal> goals(Image image) {
        return image.sources().values().stream().collect(Collectors.toMap(SourceRecord::id, SourceRecord::goal));
    }

    /** Returns how long to wait for the next, in milliseconds. */
    private long round(Image image, @Nullable Map<Long, List<JobCluster.Listed>> listed) {
        List<Job> wanted = new ArrayList<>(List.of(new OwnJob("tiering", "tiering", 0, tiering)));
        List<SourceRecord> sources = image.sources().values().stream()
                .filter(source -> !source.isNative())
                .toList();
        sources.stream()
                .filter(source -> source.goal() == SourceRecord.Goal.RUNNING)
                .forEach(source -> wanted.add(new OwnJob(
                        "ingest " + source.name() + " #" + source.id(), "ingest", source.id(), ingest.apply(source))));
        boolean ready = objects.isReady();
        if (ready) {
            objects.running(image).forEach(object -> wanted.add(new ObjectJob(object, objects)));
        }
        if (listed == null) {
            jobs.unknown(wanted);
            return ROUND_MILLIS;
        }
        Set<Long> stopping = jobs.converge(
                listed, wanted, id -> !ready && image.objects().containsKey(id), image.sources()::containsKey);
        stopped = sources.stream()
                .filter(source -> source.goal() != SourceRecord.Goal.RUNNING && !stopping.contains(source.id()))
                .collect(Collectors.toMap(SourceRecord::id, SourceRecord::epoch));
        sweep(image, stopping);
        return !stopping.isEmpty() ? STOPPING_ROUND_MILLIS : jobs.isStarting() ? STARTING_ROUND_MILLIS : ROUND_MILLIS;
    }

    /** On a thread of its own, since the storage may be slow or away. */
    private void sweep(Image image, Set<Long> stopping) {
        Set<Long> kept = withFolders(image, stopping);
        if (sweeping.isDone() && (sweeping.isCompletedExceptionally() || !kept.equals(withFolders))) {
            withFolders = kept;
            boolean again = sweeping.isCompletedExceptionally();
            sweeping = CompletableFuture.runAsync(
                            () -> objects.sweep(
                                    () -> withFolders(catalog.store().image(), stopping)),
                            task -> {
                                Thread sweeper = new Thread(task, "job-folders");
                                sweeper.setDaemon(true);
                                sweeper.start();
                            })
                    .whenComplete((done, failure) -> {
                        if (failure != null && !again) {
                            LOG.warn(
                                    "The files of dropped objects stay for now: {}",
                                    StreamhouseException.describe(failure));
                        }
                    });
        }
    }

    private static Set<Long> withFolders(Image image, Set<Long> stopping) {
        Set<Long> kept = new HashSet<>(image.objects().keySet());
        kept.addAll(stopping);
        return kept;
    }

    private SystemTable jobRows(Rights rights) {
        Image image = rights.image();
        Rows rows = new Rows("name, kind, state, error, object_name, restarts BIGINT, late_rows BIGINT, counts");
        for (JobRunner.Seen each : jobs.seen()) {
            long id = each.job().subjectId();
            SourceRecord source = image.sources().get(id);
            ContinuousObject object = image.objects().get(id);
            // A job's error may quote a row that its owner sees.
            boolean shown = source != null
                    ? rights.sees(source) && rights.has(Privilege.MANAGE, Scope.of(source))
                    : object != null
                            ? rights.sees(object)
                                    && (rights.isAdministrator()
                                            || object.owner()
                                                    .equals(rights.principal().name()))
                            : id == 0 && rights.isAdministrator();
            if (shown) {
                Map<String, Long> counts =
                        object == null ? Map.of() : objects.factory(object).counts(object);
                String error =
                        each.error() != null ? each.error() : catalog.vitals().error(id);
                rows.add(
                        each.job().name(),
                        each.job().kind(),
                        object != null && error != null ? "failing" : each.state(),
                        error,
                        object == null ? null : object.fullName(),
                        each.restarts(),
                        counts.get(JobFactory.LATE_ROWS),
                        counts.isEmpty() ? null : Json.write(new TreeMap<>(counts)));
            }
        }
        return rows.build();
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        jobs.close();
    }

    /** One that Streamhouse needs itself. */
    private record OwnJob(String name, String kind, long subjectId, Service service) implements Job {
        @Override
        public boolean slowToBuild() {
            return false;
        }

        @Override
        public JobGraph build(boolean afresh) {
            return ServiceJob.of(name, service, 1);
        }

        @Override
        public boolean startsAfresh(Throwable failure, int failures) {
            return false;
        }
    }

    private record ObjectJob(ContinuousObject object, ObjectJobs objects) implements Job {
        @Override
        public String name() {
            return JobContext.nameOf(object);
        }

        @Override
        public String kind() {
            return object.kind().words();
        }

        @Override
        public long subjectId() {
            return object.id();
        }

        @Override
        public boolean slowToBuild() {
            return true;
        }

        @Override
        public JobGraph build(boolean afresh) {
            return objects.build(object, afresh);
        }

        @Override
        public void rehearse() {
            // Only there does each start have checkpoints of its own.
            if (objects.site().isShared()) {
                objects.build(object, false);
            }
        }

        @Override
        public boolean startsAfresh(Throwable failure, int failures) {
            objects.factory(object).failed(object, failure);
            return objects.factory(object).startsAfresh(failure, failures);
        }
    }
}
