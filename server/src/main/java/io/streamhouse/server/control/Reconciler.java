package io.streamhouse.server.control;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.connectors.flink.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes Flink run what the catalog says should run. It keeps no state, so a crash anywhere is mended by the next round. */
public final class Reconciler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
    private static final long ROUND_MILLIS = 1_000;
    private static final long STOPPING_ROUND_MILLIS = 50;

    private final Catalog catalog;
    private final JobRunner jobs;
    private final Service tiering;
    private final Function<SourceRecord, Service> ingest;
    private final Thread thread = new Thread(this::run, "reconciler");
    /** For each source whose job is known to have stopped, its epoch at the time. */
    private volatile Map<Long, Long> stopped = Map.of();

    /** Takes the tiering job, and the ingest job for each source. */
    public Reconciler(Catalog catalog, JobRunner jobs, Service tiering, Function<SourceRecord, Service> ingest) {
        this.catalog = catalog;
        this.jobs = jobs;
        this.tiering = tiering;
        this.ingest = ingest;
    }

    public void start() {
        catalog.systemTables().register("jobs", this::jobRows);
        thread.setDaemon(true);
        thread.start();
    }

    /** Whether the job of a paused or dropped source has let go of its database. */
    boolean hasStopped(SourceRecord source) {
        return stopped.getOrDefault(source.id(), -1L) >= source.epoch();
    }

    private void run() {
        while (!Thread.currentThread().isInterrupted()) {
            Image image = catalog.store().image();
            long waitMillis = ROUND_MILLIS;
            try {
                waitMillis = round(image) ? ROUND_MILLIS : STOPPING_ROUND_MILLIS;
            } catch (InterruptedException e) {
                return;
            } catch (ExecutionException | TimeoutException | RuntimeException e) {
                LOG.warn("The jobs could not be reconciled", e);
            }
            try {
                catalog.store().await(next -> !goals(next).equals(goals(image)), waitMillis);
            } catch (StreamhouseException stopping) {
                return;
            }
        }
    }

    private static Map<Long, SourceRecord.Goal> goals(Image image) {
        return image.sources().values().stream().collect(Collectors.toMap(SourceRecord::id, SourceRecord::goal));
    }

    /** Returns whether every job that is not wanted has stopped. */
    private boolean round(Image image) throws InterruptedException, ExecutionException, TimeoutException {
        List<JobRunner.Wanted> wanted =
                new ArrayList<>(List.of(new JobRunner.Wanted("tiering", "tiering", 0, tiering)));
        Map<Boolean, List<SourceRecord>> running = image.sources().values().stream()
                .filter(source -> !source.isNative())
                .collect(Collectors.partitioningBy(source -> source.goal() == SourceRecord.Goal.RUNNING));
        requireNonNull(running.get(true))
                .forEach(source ->
                        wanted.add(new JobRunner.Wanted(jobName(source), "ingest", source.id(), ingest.apply(source))));
        Set<String> stopping = jobs.converge(wanted);
        stopped = requireNonNull(running.get(false)).stream()
                .filter(source -> !stopping.contains(jobName(source)))
                .collect(Collectors.toMap(SourceRecord::id, SourceRecord::epoch));
        return stopping.isEmpty();
    }

    private static String jobName(SourceRecord source) {
        return "ingest " + source.name() + " #" + source.id();
    }

    private SystemTable jobRows(Principal principal) {
        Image image = catalog.store().image();
        Rows rows = new Rows("name, kind, state, error");
        for (JobRunner.Seen each : jobs.seen()) {
            SourceRecord source = image.sources().get(each.job().subjectId());
            if (each.job().subjectId() == 0
                    || (source != null && source.workspace().equals(principal.workspace()))) {
                rows.add(
                        each.job().name(),
                        each.job().kind(),
                        each.status(),
                        catalog.vitals().error(each.job().subjectId()));
            }
        }
        return rows.build();
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
