package io.streamhouse.catalog.service.freshness;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.service.Vitals;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Samples the lag of every tier of every table. */
public final class Freshness {
    /** How often {@link #sample} is to be called. Not a divisor of usual SLAs, so that it meets every phase of a commit. */
    public static final Duration PERIOD = Duration.ofMillis(470);

    private record Subject(long tableId, Tier tier) {}

    private final CatalogStore store;
    private final Vitals vitals;
    private final Map<Subject, LagSeries> series = new ConcurrentHashMap<>();

    public Freshness(CatalogStore store, Vitals vitals) {
        this.store = store;
        this.vitals = vitals;
    }

    public void sample() {
        Image image = store.image();
        series.keySet().removeIf(subject -> !image.tables().containsKey(subject.tableId()));
        for (TableRecord record : image.tables().values()) {
            Table table = record.table();
            for (Tier tier : Tier.values()) {
                Long lag = lagMillis(image, table, tier);
                if (lag != null) {
                    series(table, tier)
                            .add(
                                    vitals.nowMicros(table.sourceId()),
                                    lag,
                                    table.slas().of(tier).toMillis());
                }
            }
        }
    }

    /** Null for a table that is refused or has not finished its first copy. */
    public @Nullable Long lagMillis(Image image, Table table, Tier tier) {
        TableRecord record = requireNonNull(image.tables().get(table.id()));
        if (table.state() == Table.State.REFUSED || record.liveSinceMicros() == 0) {
            return null;
        }
        long now = vitals.nowMicros(table.sourceId());
        long lag = Lag.millis(image, record, tier, now);
        long viewMicros = vitals.wholeMicros(table);
        if (viewMicros == Long.MAX_VALUE) {
            return lag;
        }
        // A view's own cuts only say when it was written, and its lake is behind by as much again.
        return viewMicros == Long.MIN_VALUE
                ? null
                : (Long) (Math.max(0, TimeUnit.MICROSECONDS.toMillis(now - viewMicros)) + (tier == Tier.HOT ? 0 : lag));
    }

    public LagSeries series(Table table, Tier tier) {
        return series.computeIfAbsent(new Subject(table.id(), tier), subject -> new LagSeries());
    }
}
