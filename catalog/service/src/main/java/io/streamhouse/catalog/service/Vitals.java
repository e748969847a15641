package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.table.Table;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What is only observed, and so is not stored: progress, failures, and each source's clock and retained log. */
public final class Vitals {
    /** A failure, and since when there has been one without a break. */
    public record Failure(String error, Instant since) {}

    private record Probe(@Nullable Long retainedBytes, long clockAheadMicros) {}

    private final Clock clock;
    // Sources, tables and lake tables take their ids from one counter, so one map serves them all.
    private final Map<Long, Failure> failures = new ConcurrentHashMap<>();
    private final Map<Long, Progress> progress = new ConcurrentHashMap<>();
    private final Map<Long, Probe> probes = new ConcurrentHashMap<>();

    private volatile ToLongFunction<Table> views = table -> Long.MAX_VALUE;
    private volatile ToLongFunction<Table> fills = table -> Long.MIN_VALUE;

    Vitals(Clock clock) {
        this.clock = clock;
    }

    /** Says who answers {@link #wholeMicros} and {@link #filledMicros}. */
    public void followViews(ToLongFunction<Table> wholeMicros, ToLongFunction<Table> filledMicros) {
        views = wholeMicros;
        fills = filledMicros;
    }

    /**
     * The time of the commit that first filled a materialized view. Before that its table was empty, whatever its query gave. It is
     * {@code Long.MIN_VALUE} if none is known, and for any other table.
     */
    public long filledMicros(Table table) {
        return fills.applyAsLong(table);
    }

    /**
     * The time up to which a materialized view has all that its sources committed. It is {@code Long.MIN_VALUE} until the view is
     * first filled, and {@code Long.MAX_VALUE} for any other table.
     */
    public long wholeMicros(Table table) {
        return views.applyAsLong(table);
    }

    public void fail(long id, String error) {
        failures.compute(id, (key, old) -> new Failure(error, old == null ? clock.instant() : old.since()));
    }

    public void recover(long id) {
        failures.remove(id);
    }

    public @Nullable String error(long id) {
        Failure failure = failures.get(id);
        return failure == null ? null : failure.error();
    }

    /** The error, if there has been one for at least that long. */
    public @Nullable String lastingError(long id, Duration atLeast) {
        Failure failure = failures.get(id);
        return failure == null || failure.since().plus(atLeast).isAfter(clock.instant()) ? null : failure.error();
    }

    void progressed(long sourceId, Progress latest) {
        progress.put(sourceId, latest);
    }

    public Progress progress(long sourceId) {
        return progress.getOrDefault(sourceId, Progress.NONE);
    }

    /** Records a look at the source. The retained log is null while it has no slot. */
    public void probed(long sourceId, @Nullable Long retainedBytes, long clockAheadMicros) {
        probes.put(sourceId, new Probe(retainedBytes, clockAheadMicros));
    }

    public @Nullable Long retainedBytes(long sourceId) {
        Probe probe = probes.get(sourceId);
        return probe == null ? null : probe.retainedBytes();
    }

    /** Now by the source's clock, which is the one that its cuts are timed by. */
    public long nowMicros(long sourceId) {
        Probe probe = probes.get(sourceId);
        return TimeUnit.MILLISECONDS.toMicros(clock.millis()) + (probe == null ? 0 : probe.clockAheadMicros());
    }

    void forget(long id) {
        failures.remove(id);
        progress.remove(id);
        probes.remove(id);
    }
}
