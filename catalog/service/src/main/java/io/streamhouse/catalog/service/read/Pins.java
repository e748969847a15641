package io.streamhouse.catalog.service.read;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The lake snapshots that running queries read. */
public final class Pins {
    /** One snapshot of one lake table. */
    record Pin(long lakeId, long snapshotId) {}

    private final Map<Pin, Integer> readers = new HashMap<>();

    /** Plans and pins in one step, so that no snapshot is expired between the two. */
    synchronized QueryPlan pin(Supplier<List<ReadPlan>> planner) {
        List<ReadPlan> plans = planner.get();
        List<Pin> pins = new ArrayList<>();
        for (ReadPlan plan : plans) {
            LakeSnapshot snapshot = plan.lake();
            if (snapshot != null) {
                pins.add(new Pin(plan.table().lake().id(), snapshot.id()));
            }
        }
        pins.forEach(pin -> readers.merge(pin, 1, Integer::sum));
        return new QueryPlan() {
            @Override
            public List<ReadPlan> tables() {
                return plans;
            }

            @Override
            public void close() {
                release(pins);
            }
        };
    }

    private synchronized void release(List<Pin> pins) {
        pins.forEach(pin -> readers.computeIfPresent(pin, (key, count) -> count == 1 ? null : count - 1));
        pins.clear();
    }

    public synchronized List<Long> snapshots(long lakeId) {
        return readers.keySet().stream()
                .filter(pin -> pin.lakeId() == lakeId)
                .map(Pin::snapshotId)
                .toList();
    }
}
