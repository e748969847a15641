package io.streamhouse.connectors.flink.scan;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.EngineClient;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one moment at which all scans of a job read a server. They find each other here, since a job's enumerators all live in
 * its job manager. It is taken at its first use, and released a little after the last scan has left: when Flink restarts a
 * whole job, it closes the enumerators just before it makes their successors.
 */
final class JobMoment {
    private static final Logger LOG = LoggerFactory.getLogger(JobMoment.class);
    private static final long LINGER_SECONDS = 5;
    private static final Map<Key, JobMoment> OPEN = new HashMap<>();

    private record Key(String job, CatalogEndpoint endpoint) {}

    private final Key key;
    private final EngineCatalog catalog;
    /** This and the next are guarded by {@link #OPEN}. */
    private int scans;

    private long joins;
    private volatile @Nullable String id;

    private JobMoment(Key key, @Nullable String restored) {
        this.key = key;
        this.catalog = new EngineClient(key.endpoint()).catalog();
        this.id = restored;
    }

    /** Each call needs one of {@link #leave}. */
    static JobMoment join(String job, CatalogEndpoint endpoint, @Nullable String restored) {
        synchronized (OPEN) {
            JobMoment moment = OPEN.computeIfAbsent(new Key(job, endpoint), key -> new JobMoment(key, restored));
            moment.scans++;
            moment.joins++;
            return moment;
        }
    }

    synchronized String id() {
        String held = id;
        if (held == null) {
            held = catalog.holdMoment();
            id = held;
        }
        return held;
    }

    /** A failure is left to the read that needs the moment, if any still does. */
    void renew() {
        tell(catalog::renewMoment);
    }

    void leave() {
        synchronized (OPEN) {
            if (--scans == 0) {
                long joinsThen = joins;
                CompletableFuture.delayedExecutor(LINGER_SECONDS, TimeUnit.SECONDS)
                        .execute(() -> release(joinsThen));
            }
        }
    }

    private void release(long joinsThen) {
        synchronized (OPEN) {
            if (joins != joinsThen) {
                return;
            }
            OPEN.remove(key);
        }
        tell(catalog::releaseMoment);
    }

    private void tell(Consumer<String> call) {
        String held = id;
        try {
            if (held != null) {
                call.accept(held);
            }
        } catch (StreamhouseException | UncheckedIOException e) {
            LOG.info("The moment of job {} is left to lapse: {}", key.job(), e.getMessage());
        }
    }
}
