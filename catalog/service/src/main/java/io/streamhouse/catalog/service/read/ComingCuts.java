package io.streamhouse.catalog.service.read;

import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.service.Vitals;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Lets a query of the past ask for a time that has just passed, and that no cut has reached yet. */
record ComingCuts(CatalogStore store, Vitals vitals) {
    /** A time that is no further ahead of the source's clock than this is waited for. */
    private static final long NEAR_MICROS = TimeUnit.SECONDS.toMicros(2);
    /** Several times the longest pause between the cuts of an idle source. */
    private static final Duration CUT_WAIT = Duration.ofSeconds(10);

    /** Gives up after a while, and at once if the source is paused or keeps failing. */
    void await(Image begun, List<HistoryRequest> requests, Function<HistoryRequest, Table> tables) {
        Map<Long, Long> wanted = new HashMap<>();
        for (HistoryRequest request : requests) {
            Table table = tables.apply(request);
            dueMicros(begun, table, request).ifPresent(micros -> wanted.merge(table.sourceId(), micros, Math::max));
        }
        store.await(
                image -> wanted.entrySet().stream().noneMatch(each -> isComing(image, each.getKey(), each.getValue())),
                CUT_WAIT.toMillis());
    }

    /** A moment's cut is a little older than the moment. The rows at a time between the two are the same at any later cut. */
    Image reaching(Image planned, Image present, Table table, HistoryRequest request) {
        TableRecord latest = present.tables().get(table.id());
        boolean same = latest != null && latest.table().equals(table);
        return same && dueMicros(planned, table, request).isPresent() ? present : planned;
    }

    /** The time that the request reaches to, if that has passed and the image's cut has not reached it. */
    private Optional<Long> dueMicros(Image image, Table table, HistoryRequest request) {
        return Optional.ofNullable(request.toMicros() == null ? request.fromMicros() : request.toMicros())
                .filter(micros -> image.timeline(table.id()).eventTimeId() == null
                        && micros > image.cut(table.sourceId()).cut().timeMicros()
                        && micros <= vitals.nowMicros(table.sourceId()) + NEAR_MICROS);
    }

    private boolean isComing(Image image, long sourceId, long micros) {
        SourceRecord source = image.sources().get(sourceId);
        return source != null
                && source.goal() == SourceRecord.Goal.RUNNING
                && vitals.lastingError(sourceId, CUT_WAIT) == null
                && image.cut(sourceId).cut().timeMicros() < micros;
    }
}
