package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.lake.TableModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Versions that arrive in any order of their event time, and again for the same time, against a sorted map of them. */
class EventTimeModelTest {
    private static final int KEYS = 4;
    private static final int TIMES = 25;

    /** By key and event time. */
    private final Map<Integer, NavigableMap<Long, Object[]>> model = new HashMap<>();

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void theLastVersionForEachTimeHoldsUntilTheNext(String lake) throws Exception {
        Random random = new Random(lake.hashCode());
        try (Rig rig = new Rig(SourceKind.NATIVE, Map.of("lake", lake, "warm", "100ms"))) {
            rig.startCopy(TableModel.schema(List.of(0), "id INTEGER", "since TIMESTAMP", "n INTEGER"));
            rig.set("event_time", "since");
            rig.admit();
            for (int step = 0; step < 50; step++) {
                rig.transaction(stamp -> IntStream.range(0, 4)
                        .forEach(any -> write(
                                rig,
                                new Object[] {random.nextInt(KEYS), (long) random.nextInt(TIMES), random.nextInt(999)},
                                stamp)));
                rig.cuts.publish(0);
                switch (random.nextInt(12)) {
                    case 0 -> rig.crash();
                    case 1, 2 -> rig.flush();
                    case 3 -> rig.trim();
                    case 4 -> rig.faults.failOnceAfter(random.nextInt(12));
                    default -> {}
                }
                check(rig);
            }
            rig.erase(0);
            model.remove(0);
            rig.flush();
            check(rig);
        }
    }

    private void write(Rig rig, Object[] row, Stamp stamp) {
        NavigableMap<Long, Object[]> versions = model.computeIfAbsent((Integer) row[0], key -> new TreeMap<>());
        if (versions.isEmpty()) {
            rig.rows.insert(row, stamp);
        } else {
            rig.rows.update(row, row, stamp);
            if (versions.lastKey() > (Long) row[1]) {
                rig.rows.update(row, versions.lastEntry().getValue(), stamp);
            }
        }
        versions.put((Long) row[1], row);
    }

    private void check(Rig rig) {
        Versions versions = rig.read(HistoryRequest.asOf(Rig.TABLE, 0));
        for (long time = -1; time <= TIMES; time++) {
            List<List<Object>> wanted = new ArrayList<>();
            for (NavigableMap<Long, Object[]> ofKey : model.values()) {
                Optional.ofNullable(ofKey.floorEntry(time)).ifPresent(found -> wanted.add(List.of(found.getValue())));
            }
            assertThat(versions.at(time)).as("the rows at %s", time).containsExactlyInAnyOrderElementsOf(wanted);
        }
        long stored = versions.plan.volumes().stream()
                .mapToLong(volume -> volume.snapshot().rows())
                .sum();
        assertThat(stored)
                .as("versions in the lake, which has no current one")
                .isLessThanOrEqualTo(model.values().stream()
                        .mapToLong(ofKey -> ofKey.size() - 1)
                        .sum());
    }
}
