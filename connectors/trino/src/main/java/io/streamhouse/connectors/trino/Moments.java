package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.EngineCatalog;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The moment of each running query of one transaction: held from its first table until the query or the transaction ends. */
final class Moments {
    private static final Logger LOG = LoggerFactory.getLogger(Moments.class);

    private final EngineCatalog catalog;
    private final Executor calls;
    private final Map<String, String> byQuery = new ConcurrentHashMap<>();
    private volatile boolean closed;

    Moments(EngineCatalog catalog, Executor calls) {
        this.catalog = catalog;
        this.calls = calls;
    }

    String of(String query) {
        String moment = byQuery.computeIfAbsent(query, unused -> catalog.holdMoment());
        // Planning can go on for a while after its query was cancelled.
        if (closed) {
            release(query);
        }
        return moment;
    }

    void renew() {
        byQuery.values().forEach(moment -> attempt("renew", () -> catalog.renewMoment(moment)));
    }

    void release(String query) {
        String moment = byQuery.remove(query);
        if (moment != null) {
            attempt("release", () -> catalog.releaseMoment(moment));
        }
    }

    void close() {
        closed = true;
        byQuery.keySet().forEach(this::release);
    }

    /** If either fails the moment lapses, and whatever still reads it is refused. */
    private void attempt(String what, Runnable call) {
        calls.execute(() -> {
            try {
                call.run();
            } catch (StreamhouseException | UncheckedIOException e) {
                LOG.warn("Could not {} a query's moment: {}", what, e.getMessage());
            }
        });
    }
}
