package io.streamhouse.server.fluss;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which tablet servers should hold each table that has too few. */
final class Placement {
    /** Where a table is, and which of those have all of it. */
    record Held(List<Integer> servers, List<Integer> inSync) {}

    private Placement() {}

    /**
     * The new servers of the tables that change. Each gets at most one more, the live one that holds the fewest, and gives up a lost one
     * for it. No server that is in sync is ever given up.
     */
    static <T> Map<T, List<Integer>> mend(Map<T, Held> tables, Set<Integer> live, Set<Integer> lost, int replicas) {
        Map<Integer, Integer> load = new HashMap<>();
        tables.values().forEach(held -> held.servers().forEach(server -> load.merge(server, 1, Integer::sum)));
        Map<T, List<Integer>> changes = new LinkedHashMap<>();
        tables.forEach((table, held) -> {
            List<Integer> servers = new ArrayList<>(held.servers());
            servers.stream()
                    .filter(server -> lost.contains(server) && !held.inSync().contains(server))
                    .findFirst()
                    .ifPresent(servers::remove);
            Optional<Integer> spare = live.stream()
                    .filter(server -> !held.servers().contains(server))
                    .min(Comparator.comparing((Integer server) -> load.getOrDefault(server, 0))
                            .thenComparing(Comparator.naturalOrder()));
            if (servers.size() < replicas && spare.isPresent()) {
                servers.add(spare.get());
                load.merge(spare.get(), 1, Integer::sum);
                changes.put(table, servers);
            }
        });
        return changes;
    }
}
