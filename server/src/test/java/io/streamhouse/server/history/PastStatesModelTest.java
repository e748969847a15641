package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.history.KeptTimes;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.lake.TableModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every past state of a table, against a list of its states, whatever crashes and whatever is done to the table. */
class PastStatesModelTest {
    private static final int KEYS = 8;
    private static final int STEPS = Integer.getInteger("history.steps", 70);
    private static final int RUNS = Integer.getInteger("history.runs", 2);

    /** The rows after each commit, by time and key, with every value as text. Null from where they are not known. */
    private final NavigableMap<Long, Map<Integer, Map<String, String>>> states = new TreeMap<>();

    private Rig rig;
    private Random random;
    private int added;

    static Stream<Arguments> runs() {
        return IntStream.range(0, RUNS)
                .boxed()
                .flatMap(seed -> Stream.of(Arguments.of("iceberg", seed), Arguments.of("paimon", 1_000 + seed)));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyPastStateReadsBack(String lake, int seed) throws Exception {
        random = new Random(seed * 7_919L);
        try (Rig own = new Rig(
                SourceKind.POSTGRES, Map.of("lake", lake, "warm", "100ms", "history", seed % 2 == 0 ? "90d" : "30s"))) {
            rig = own;
            copy(TableModel.schema(List.of(0), "id INTEGER", "n INTEGER"));
            for (int step = 0; step < STEPS; step++) {
                step();
                check();
            }
            publish();
            rig.flush();
            rig.trim();
            check();
            assertThat(rig.read(HistoryRequest.all(Rig.TABLE)).plan.stretches())
                    .as("what is left outside the lake")
                    .singleElement()
                    .satisfies(stretch -> assertThat(stretch.changes().from())
                            .isEqualTo(stretch.changes().to().offset()));
        }
    }

    private void step() throws Exception {
        int draw = random.nextInt(100);
        if (draw < 50) {
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                transaction();
            }
            publish();
        } else if (draw < 62) {
            transaction();
            rig.rows.flush();
            if (random.nextBoolean()) {
                rig.crash();
            } else {
                rig.restartWriter();
            }
            states.tailMap(rig.cutMicros(), false).clear();
        } else if (draw < 70) {
            rig.faults.failOnceAfter(random.nextInt(12));
        } else if (draw < 80) {
            rig.flush();
        } else if (draw < 88) {
            rig.trim();
        } else if (draw < 92) {
            copy(random.nextBoolean() ? rig.rows.schema() : TableModel.schema(List.of(0), "id INTEGER", "n VARCHAR"));
        } else if (draw < 95) {
            addColumn();
        } else if (draw < 98) {
            rig.set("lake", random.nextBoolean() ? "iceberg" : "paimon");
        } else {
            erase(random.nextInt(KEYS));
        }
    }

    private void transaction() {
        Map<Integer, Map<String, String>> next =
                new TreeMap<>(states.lastEntry().getValue());
        states.put(
                rig.transaction(stamp -> {
                    for (int left = random.nextInt(6); left >= 0; left--) {
                        write(next, stamp);
                    }
                    if (random.nextInt(10) == 0) {
                        rig.truncate();
                        next.clear();
                        write(next, stamp);
                    }
                }),
                next);
    }

    private void write(Map<Integer, Map<String, String>> state, Stamp stamp) {
        int key = random.nextInt(KEYS);
        Object[] row = rig.rows.schema().columns().stream()
                .map(column -> column.type() == DataType.Primitive.VARCHAR
                        ? (Object) ("v" + random.nextInt(999))
                        : (Object) random.nextInt(999))
                .toArray();
        row[0] = key;
        if (!state.containsKey(key)) {
            rig.rows.insert(row, stamp);
        } else if (random.nextInt(4) > 0) {
            rig.rows.update(row, row, stamp);
        } else {
            rig.rows.delete(row, stamp);
            state.remove(key);
            return;
        }
        Map<String, String> named = new HashMap<>();
        for (int place = 0; place < row.length; place++) {
            named.put(rig.rows.schema().columns().get(place).name(), row[place].toString());
        }
        state.put(key, named);
    }

    private void publish() {
        rig.cuts.publish(0);
    }

    private void copy(TableSchema schema) {
        if (!states.isEmpty()) {
            states.put(rig.cutMicros() + 1, null);
        }
        rig.startCopy(schema);
        rig.transaction(stamp -> {});
        publish();
        Map<Integer, Map<String, String>> rows = new TreeMap<>();
        // A copy's clock may be ahead of the last commit's, or behind it.
        Stamp stamp = new Stamp(0, rig.micros() + random.nextInt(2_000) - 1_000);
        IntStream.range(0, KEYS).forEach(any -> write(rows, stamp));
        rig.admit();
        publish();
        states.put(rig.cutMicros(), rows);
    }

    private void addColumn() {
        List<Column> columns = new ArrayList<>(rig.rows.schema().columns());
        columns.add(new Column(Column.NEW, "added" + added++, DataType.Primitive.INTEGER));
        rig.alter(new TableSchema(columns, List.of(0)));
        transaction();
        publish();
    }

    private void erase(int key) {
        Map<Integer, Map<String, String>> next =
                new TreeMap<>(states.lastEntry().getValue());
        if (next.remove(key) != null) {
            assertThatThrownBy(() -> rig.erase(key)).hasMessageContaining("still has a row");
            Object[] row = new Object[rig.rows.schema().columns().size()];
            row[0] = key;
            states.put(rig.transaction(stamp -> rig.rows.delete(row, stamp)), next);
            publish();
        }
        rig.erase(key);
        states.values().stream().filter(Objects::nonNull).forEach(state -> state.remove(key));
    }

    private void check() {
        Versions versions = rig.read(HistoryRequest.all(Rig.TABLE));
        assertThat(versions.all.stream().map(version -> List.of(version.row().get(0), version.from())))
                .as("the keys and beginnings")
                .doesNotHaveDuplicates();
        assertThat(versions.all).allMatch(version -> version.from() < version.to());
        KeptTimes kept = versions.plan.kept();
        long retention = TimeUnit.SECONDS.toMicros(rig.catalog
                .store()
                .image()
                .timeline(rig.table().id())
                .retention()
                .toSeconds());
        assertThat(kept.fromMicros()).isEqualTo(Math.max(states.firstKey(), rig.cutMicros() - retention));
        List<Long> times = states.keySet().stream()
                .flatMap(time -> Stream.of(time - 1, time))
                .toList();
        long planned = times.get(random.nextInt(times.size()));
        for (long time : times) {
            if (time < kept.fromMicros() || states.floorEntry(time).getValue() == null) {
                assertThatThrownBy(() -> kept.require(rig.table().name(), time, time))
                        .isInstanceOfSatisfying(
                                StreamhouseException.class,
                                e -> assertThat(e.code()).isEqualTo(ErrorCode.TIME_NOT_KEPT));
            } else {
                kept.require(rig.table().name(), time, time);
                assertState(time == planned ? rig.read(HistoryRequest.asOf(Rig.TABLE, time)) : versions, time);
            }
        }
    }

    private void assertState(Versions versions, long time) {
        List<Column> columns = versions.plan.schema().columns();
        assertThat(versions.at(time).stream().map(Object::toString))
                .as("the rows at %s", time)
                .containsExactlyInAnyOrderElementsOf(states.floorEntry(time).getValue().values().stream()
                        .map(row -> columns.stream()
                                .map(column -> row.get(column.name()))
                                .toList()
                                .toString())
                        .toList());
    }
}
