package io.streamhouse.server.control;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Options;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.Connectors;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks after the sources themselves: watches what their slots hold, caps it, and cleans up after dropped ones. */
public final class SourceCare {
    /** How often {@link #round} is to be called. */
    public static final Duration PERIOD = Duration.ofMillis(200);

    private static final Logger LOG = LoggerFactory.getLogger(SourceCare.class);
    private static final Duration VISIT_INTERVAL = Duration.ofSeconds(5);
    /** A writer that fails for less than this is only restarting. */
    private static final Duration FAILING = Duration.ofMinutes(1);
    /** A dropped source that stays out of reach for this long has been shut down for good. */
    private static final Duration GIVE_UP = Duration.ofDays(1);

    /** The last call to a source, which runs apart so that one that hangs holds up no other. */
    private record Visit(SourceRecord.Goal goal, Instant began, Future<?> call) {}

    private final Catalog catalog;
    private final Reconciler reconciler;
    private final ExecutorService callers;
    private final Egress egress;
    private final Clock clock;
    private final Map<Long, Visit> visits = new HashMap<>();

    public SourceCare(Catalog catalog, Reconciler reconciler, Egress egress, ExecutorService callers, Clock clock) {
        this.egress = egress;
        this.catalog = catalog;
        this.reconciler = reconciler;
        this.callers = callers;
        this.clock = clock;
    }

    public void round() {
        Image image = catalog.store().image();
        visits.keySet().retainAll(image.sources().keySet());
        for (SourceRecord source : image.sources().values()) {
            Visit last = visits.get(source.id());
            boolean due = last == null
                    || (last.call().isDone()
                            && (last.goal() != source.goal()
                                    || last.began().plus(VISIT_INTERVAL).isBefore(clock.instant())));
            boolean dropped = source.goal() == SourceRecord.Goal.DROPPED;
            if (due && !source.isNative() && (!dropped || reconciler.hasStopped(source))) {
                visits.put(
                        source.id(),
                        new Visit(
                                source.goal(),
                                clock.instant(),
                                callers.submit(dropped ? () -> remove(source) : (Runnable) () -> watch(source))));
            }
        }
    }

    private void remove(SourceRecord source) {
        try {
            Connectors.of(source.spec().kind(), egress).remove(source.spec());
        } catch (StreamhouseException e) {
            catalog.vitals().fail(source.id(), e.getMessage());
            if (catalog.vitals().lastingError(source.id(), GIVE_UP) == null) {
                return;
            }
            LOG.warn(
                    "Giving up on dropped source {}. If it still exists, run there: {}",
                    source.name(),
                    Connectors.of(source.spec().kind(), egress).removalScript(source.spec()));
        }
        catalog.sources().forget(source.id());
    }

    private void watch(SourceRecord source) {
        try {
            Connector.Probe probe = Connectors.of(source.spec().kind(), egress).probe(source.spec(), clock);
            Long retained = probe.retainedBytes();
            catalog.vitals().probed(source.id(), retained, probe.clockAheadMicros());
            if (retained != null
                    && retained > Options.ofSource(source.options()).maxRetainedBytes()
                    && unread(source.id())) {
                Connectors.of(source.spec().kind(), egress).releaseLog(source.spec());
                String error =
                        "Its slot held more than max_retained_log and was dropped; every table will be copied again";
                LOG.warn("Source {}: {}", source.name(), error);
                catalog.vitals().fail(source.id(), error);
            }
        } catch (StreamhouseException e) {
            LOG.debug("Source {} could not be probed", source.name(), e);
            String user = source.spec().guardedUser();
            if (user != null) {
                Egress.refusalIn(e)
                        .ifPresent(refusal -> catalog.audit()
                                .count(
                                        new Principal(user, source.workspace()),
                                        "reach",
                                        source.name(),
                                        refusal.getMessage()));
            }
        }
    }

    private boolean unread(long sourceId) {
        SourceRecord now = catalog.store().image().sources().get(sourceId);
        return now != null
                && (now.goal() == SourceRecord.Goal.PAUSED || catalog.vitals().lastingError(sourceId, FAILING) != null);
    }
}
