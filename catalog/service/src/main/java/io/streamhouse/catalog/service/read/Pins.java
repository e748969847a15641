package io.streamhouse.catalog.service.read;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** The lake snapshots that running queries read. */
public final class Pins {
    /** One snapshot of one lake table. */
    record Pin(long lakeId, long snapshotId) {}

    /** All that one query reads. */
    record Plans(List<ReadPlan> tables, List<HistoryPlan> histories, Rights rights) {}

    private final Map<Pin, Integer> readers = new HashMap<>();

    /** Plans and pins in one step, so that no snapshot is expired between the two. */
    synchronized QueryPlan pin(Supplier<Plans> planner) {
        Plans plans = planner.get();
        List<Pin> pins = new ArrayList<>();
        List<ReadPlan> rows = new ArrayList<>(plans.tables());
        for (HistoryPlan history : plans.histories()) {
            history.volumes()
                    .forEach(volume -> pins.add(
                            new Pin(volume.target().id(), volume.snapshot().id())));
            history.stretches().stream()
                    .map(Stretch::rows)
                    .filter(Objects::nonNull)
                    .forEach(rows::add);
        }
        for (ReadPlan plan : rows) {
            LakeSnapshot snapshot = plan.lake();
            if (snapshot != null) {
                pins.add(new Pin(plan.table().lake().id(), snapshot.id()));
            }
        }
        Runnable release = hold(pins);
        return new QueryPlan() {
            @Override
            public List<ReadPlan> tables() {
                return plans.tables();
            }

            @Override
            public List<HistoryPlan> histories() {
                return plans.histories();
            }

            @Override
            public Policy policy(Table table, TableSchema schema) {
                return plans.rights().policy(table, schema);
            }

            @Override
            public void close() {
                release.run();
            }
        };
    }

    /** Keeps the snapshots until what this returns is run. */
    synchronized Runnable hold(List<Pin> pins) {
        pins.forEach(pin -> readers.merge(pin, 1, Integer::sum));
        return () -> release(pins);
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
