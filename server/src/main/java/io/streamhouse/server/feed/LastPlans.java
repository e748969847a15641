package io.streamhouse.server.feed;

import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest plan that the feed has made of each generation without history. Once the generation has ended, nothing else tells which
 * rows its readers must take back. Safe to share between threads.
 */
final class LastPlans {
    private record Held(QueryPlan pinned, ReadPlan plan, Instant since) {}

    private final Map<Long, Held> held = new HashMap<>();
    private final InstantSource clock;

    LastPlans(InstantSource clock) {
        this.clock = clock;
    }

    /** Takes over the plan, of one table, and closes it in time. */
    synchronized void keep(QueryPlan pinned) {
        ReadPlan plan = pinned.tables().get(0);
        long generation = Positions.point(plan).generation();
        Held old = held.get(generation);
        if (old != null && old.plan().asOfMicros() > plan.asOfMicros()) {
            pinned.close();
            return;
        }
        held.put(generation, new Held(pinned, plan, clock.instant()));
        if (old != null) {
            old.pinned().close();
        }
    }

    synchronized @Nullable ReadPlan of(long generation) {
        Held last = held.get(generation);
        return last == null ? null : last.plan();
    }

    /** Also lets go of retired lake tables, which ERASE waits for. */
    synchronized void sweep(Duration age, Image image) {
        Instant oldest = clock.instant().minus(age);
        held.values().removeIf(each -> {
            LakeRecord lake = image.lakes().get(each.plan().table().lake().id());
            boolean spent = !each.since().isAfter(oldest) || lake == null || lake.retired();
            if (spent) {
                each.pinned().close();
            }
            return spent;
        });
    }
}
