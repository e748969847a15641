package io.streamhouse.catalog.service;

import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What each lake table has cost so far. It is stored along with the table's next state, to spare a write of its own. */
public final class Costs {
    private final Map<Long, List<MaintenanceCost>> totals = new ConcurrentHashMap<>();

    Costs() {}

    /** One for each kind of work that has run. */
    public List<MaintenanceCost> of(LakeRecord lake) {
        return totals.getOrDefault(lake.target().id(), lake.costs());
    }

    void add(LakeRecord lake, MaintenanceCost cost) {
        totals.compute(
                lake.target().id(),
                (id, present) ->
                        List.copyOf(Stream.concat((present == null ? lake.costs() : present).stream(), Stream.of(cost))
                                .collect(Collectors.toMap(
                                        MaintenanceCost::task, each -> each, MaintenanceCost::plus, TreeMap::new))
                                .values()));
    }

    void forget(long lakeId) {
        totals.remove(lakeId);
    }
}
