package io.streamhouse.catalog.service.read;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Tier;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The catalog as it stood when somebody asked, for reads that take several requests: those of one engine's query, or of
 * one transaction. A moment's lake snapshots are kept until it is released or lapses. None outlasts the server.
 */
public final class Moments {
    /** A moment lapses when it has not been used for this long. */
    public static final Duration IDLE_LIMIT = Duration.ofMinutes(2);

    private static final Duration AGE_LIMIT = Duration.ofDays(1);
    private static final int MOST_OPEN = 1_000;

    private record Held(Principal principal, Image image, Runnable release, Instant opened, Instant used) {}

    private final CatalogStore store;
    private final Pins pins;
    private final Clock clock;
    private final Map<String, Held> open = new HashMap<>();

    private final Shares shares;

    public Moments(CatalogStore store, Pins pins, Clock clock, Predicate<Principal> hasShare) {
        shares = new Shares(MOST_OPEN, "queries and transactions open", hasShare);
        this.store = store;
        this.pins = pins;
        this.clock = clock;
    }

    /** Returns the id to give as a session's moment. */
    public synchronized String hold(Principal principal) {
        sweep();
        if (open.size() >= MOST_OPEN) {
            throw new StreamhouseException(
                    ErrorCode.TOO_MANY_QUERIES,
                    "There are " + MOST_OPEN + " queries and transactions open",
                    "End some, and try again.");
        }
        Shares.Place place = shares.take(principal);
        String id = UUID.randomUUID().toString();
        // Under the lock of the pins, so that no snapshot is expired between the two steps.
        synchronized (pins) {
            Image image = store.image();
            Runnable unpin = pins.hold(snapshots(image));
            Runnable release = () -> {
                place.close();
                unpin.run();
            };
            open.put(id, new Held(principal, image, release, clock.instant(), clock.instant()));
        }
        return id;
    }

    /** Keeps the moment from lapsing, as every use of it does. */
    public void renew(Principal principal, String id) {
        image(principal, id);
    }

    /** Does nothing if the moment has lapsed. */
    public synchronized void release(Principal principal, String id) {
        Held held = open.get(id);
        if (held != null && held.principal().equals(principal)) {
            open.remove(id);
            held.release().run();
        }
    }

    /** Lets go of the moments that have lapsed. To be called now and then. */
    public synchronized void sweep() {
        Instant now = clock.instant();
        Map.copyOf(open).forEach((id, held) -> {
            if (held.used().plus(IDLE_LIMIT).isBefore(now)
                    || held.opened().plus(AGE_LIMIT).isBefore(now)) {
                release(held.principal(), id);
            }
        });
    }

    synchronized Image image(Principal principal, String id) {
        Held held = open.get(id);
        if (held == null || !held.principal().equals(principal)) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND,
                    "The moment at which this query or transaction reads has lapsed",
                    "It was idle for too long, or the server has restarted. Start it again.");
        }
        open.put(id, new Held(principal, held.image(), held.release(), held.opened(), clock.instant()));
        return held.image();
    }

    private static List<Pins.Pin> snapshots(Image image) {
        List<Pins.Pin> all = new ArrayList<>();
        image.lakes()
                .forEach((id, lake) -> Stream.of(Tier.WARM, Tier.COLD)
                        .map(lake::snapshot)
                        .filter(snapshot -> snapshot != null && !lake.retired())
                        .forEach(snapshot -> all.add(new Pins.Pin(id, snapshot.id()))));
        for (long tableId : image.tables().keySet()) {
            for (Timeline.Life life : image.timeline(tableId).neededLives(image)) {
                Timeline.End end = life.end();
                if (end != null && end.snapshot() != null) {
                    all.add(new Pins.Pin(end.lake().id(), end.snapshot().id()));
                }
            }
        }
        return all;
    }
}
