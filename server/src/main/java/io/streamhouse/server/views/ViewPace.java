package io.streamhouse.server.views;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.ObjectRules;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.server.views.ViewCatalog.Goal;
import io.streamhouse.server.views.ViewCatalog.Place;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sets the views' goals, and so knows how fresh each is. A view whose tables stand where its last goal had them is as fresh as they
 * are, and its job has nothing to do or say. Safe to share between threads.
 */
final class ViewPace {
    private static final long LONGEST_WAIT_MILLIS = 30_000;

    private final Catalog catalog;
    private final LongFunction<OptionalLong> written;
    private final Clock clock;
    private final Map<Long, ViewProgress> views = new ConcurrentHashMap<>();

    /** {@code written} gives, for a table's id, the time that its last batch was complete to. */
    ViewPace(Catalog catalog, LongFunction<OptionalLong> written, Clock clock) {
        this.catalog = catalog;
        this.written = written;
        this.clock = clock;
    }

    ViewProgress of(ContinuousObject view) {
        return views.computeIfAbsent(view.id(), id -> new ViewProgress());
    }

    void forgetDropped() {
        views.keySet().removeIf(id -> !image().objects().containsKey(id));
    }

    @Nullable
    Goal next(ContinuousObject view, @Nullable Goal reached) {
        ViewProgress progress = of(view);
        if (reached != null) {
            progress.reach(reached);
        }
        Predicate<Image> urgent = image -> progress.owesRefresh();
        long refreshMillis = ViewDefinition.of(view).refresh().toMillis();
        long pauseMillis = Math.min(
                refreshMillis, refreshMillis - TimeUnit.MICROSECONDS.toMillis(nowMicros() - progress.goalMicros()));
        if (!urgent.test(catalog.store().await(urgent, Math.min(pauseMillis, LONGEST_WAIT_MILLIS)))) {
            Predicate<Image> due = urgent.or(image ->
                    progress.drifts() || progress.missed(image.access()) || !standsAt(image, progress.reached()));
            if (pauseMillis > LONGEST_WAIT_MILLIS
                    || !due.test(catalog.store().await(due, LONGEST_WAIT_MILLIS - Math.max(0, pauseMillis)))) {
                return null;
            }
        }
        // In this order, so that the goal has all that was there when the refresh was asked for, or at the time that it
        // names.
        long refreshes = progress.setsGoal(nowMicros(), image().access());
        Set<Long> reads = progress.reads();
        long wholeMicros = tablesWholeMicros(reads);
        Image image = image();
        return new Goal(
                reads.stream().collect(Collectors.toMap(id -> id, id -> place(image, id))), wholeMicros, refreshes);
    }

    /** A table that is gone has a time that no feed reaches, so that the job asks for it and learns why. */
    private static Place place(Image image, long tableId) {
        TableRecord record = image.tables().get(tableId);
        if (record == null) {
            return new Place(null, Long.MAX_VALUE);
        }
        Cut cut = image.cut(record.table().sourceId()).cut();
        return new Place(cut.tables().get(tableId), cut.timeMicros());
    }

    private static boolean standsAt(Image image, @Nullable Goal goal) {
        return goal != null
                && goal.tables().entrySet().stream()
                        .allMatch(each -> Objects.equals(
                                each.getValue().point(),
                                place(image, each.getKey()).point()));
    }

    /** As {@link Vitals#wholeMicros} says. */
    long wholeMicros(Table table) {
        ContinuousObject view = viewOf(table).orElse(null);
        if (view == null) {
            return Long.MAX_VALUE;
        }
        ViewProgress progress = of(view);
        // Views that read one view along many paths would otherwise ask it once for each.
        if (!progress.looksAgain(nowMicros())) {
            return progress.wholeAt(Long.MIN_VALUE);
        }
        Goal reached = progress.reached();
        if (reached != null && !progress.drifts()) {
            long tables = tablesWholeMicros(reached.tables().keySet());
            if (standsAt(image(), reached)) {
                return progress.wholeAt(tables);
            }
        }
        return progress.wholeAt(written.apply(table.id()).orElse(Long.MIN_VALUE));
    }

    boolean isView(Table table) {
        return viewOf(table).isPresent();
    }

    private Optional<ContinuousObject> viewOf(Table table) {
        return image().keeper(table.id())
                .or(() -> unfinished(table))
                .filter(keeper -> keeper.kind() == ContinuousObject.Kind.MATERIALIZED_VIEW);
    }

    private Optional<ContinuousObject> unfinished(Table table) {
        return image().objects().values().stream()
                .filter(object -> !object.ready()
                        && ObjectRules.tableMadeFor(image(), object)
                                .filter(table::equals)
                                .isPresent())
                .findAny();
    }

    /** How fresh the stalest of these is. One that cannot be read has stood still since the epoch. */
    private long tablesWholeMicros(Set<Long> tableIds) {
        long now = nowMicros();
        Image image = image();
        long oldest = now;
        for (long id : tableIds) {
            TableRecord record = image.tables().get(id);
            Long lag = record == null ? null : catalog.freshness().lagMillis(image, record.table(), Tier.HOT);
            oldest = Math.min(oldest, lag == null ? 0 : now - TimeUnit.MILLISECONDS.toMicros(lag));
        }
        return oldest;
    }

    private Image image() {
        return catalog.store().image();
    }

    private long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }
}
