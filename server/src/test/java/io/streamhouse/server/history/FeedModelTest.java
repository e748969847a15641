package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.lake.TableModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Readers of the feed, against a list of the table's states. They lag, go back to positions that they once had, and lose their
 * cursors, while the table is written, crashed, truncated, copied again, altered, trimmed and erased.
 */
class FeedModelTest {
    private static final int KEYS = 12;
    private static final int STEPS = Integer.getInteger("feed.steps", 80);
    private static final int RUNS = Integer.getInteger("feed.runs", 2);
    private static final FeedLimits TINY = new FeedLimits(4, 1 << 20, 5, 2);
    private static final TableSchema SCHEMA = TableModel.schema(List.of(0), "id INTEGER", "n INTEGER");

    /** What a reader has: its position, and the rows that its changes add up to as of a time. */
    private record Reader(FeedPosition position, Map<Integer, Integer> rows, long micros) {}

    private final NavigableMap<Long, Map<Integer, Integer>> states = new TreeMap<>();
    private final List<Reader> readers = new ArrayList<>();
    private Rig rig;
    private Feeds feeds;
    private Random random;
    private List<Column> columns;
    private int writes;

    static Stream<Arguments> runs() {
        return IntStream.range(0, RUNS).mapToObj(seed -> Arguments.of(seed % 2 == 0 ? "iceberg" : "paimon", seed));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyReaderPassesThroughEveryState(String lake, int seed) throws Exception {
        random = new Random(seed * 104_729L);
        try (Rig own = new Rig(SourceKind.POSTGRES, Map.of("lake", lake, "warm", "100ms"))) {
            rig = own;
            forgetCursors();
            copy(SCHEMA);
            columns = rig.rows.schema().columns();
            for (int step = 0; step < STEPS; step++) {
                step();
                start();
                for (int left = 6; left > 0; left--) {
                    read(random.nextInt(readers.size()));
                }
            }
            rig.flush();
            rig.trim();
            IntStream.range(0, readers.size()).forEach(this::drain);
            feeds.close();
        }
    }

    private void step() throws Exception {
        int draw = random.nextInt(100);
        if (draw < 50) {
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                transaction();
            }
            rig.cuts.publish(0);
        } else if (draw < 60) {
            transaction();
            rig.rows.flush();
            rig.crash();
            forgetCursors();
            states.tailMap(rig.cutMicros(), false).clear();
        } else if (draw < 72) {
            rig.flush();
        } else if (draw < 88) {
            rig.flush();
            rig.trim();
        } else if (draw < 93) {
            copy(rig.rows.schema());
        } else if (draw < 97) {
            List<Column> wider = new ArrayList<>(rig.rows.schema().columns());
            wider.add(new Column(Column.NEW, "added" + writes++, DataType.Primitive.INTEGER));
            rig.alter(new TableSchema(wider, List.of(0)));
            transaction();
            rig.cuts.publish(0);
        } else {
            erase(random.nextInt(KEYS));
        }
    }

    private void forgetCursors() {
        if (feeds != null) {
            feeds.close();
        }
        TableRows storage = rig.storage();
        feeds = new Feeds(
                rig.catalog, new TableRows(storage.lake(), storage.hot(), storage.scratch(), 1_000), TINY, rig);
    }

    private void transaction() {
        Map<Integer, Integer> next = new TreeMap<>(states.lastEntry().getValue());
        long micros = rig.transaction(stamp -> {
            for (int left = random.nextInt(random.nextBoolean() ? 3 : 20); left > 0; left--) {
                write(next, stamp);
            }
            if (random.nextInt(15) == 0) {
                rig.truncate();
                next.clear();
                write(next, stamp);
            }
        });
        states.put(micros, next);
    }

    private void write(Map<Integer, Integer> state, Stamp stamp) {
        int key = random.nextInt(KEYS);
        Object[] row = row(key);
        if (!state.containsKey(key)) {
            rig.rows.insert(row, stamp);
        } else if (random.nextInt(4) > 0) {
            rig.rows.update(row, row, stamp);
        } else {
            rig.rows.delete(row, stamp);
            state.remove(key);
            return;
        }
        state.put(key, (Integer) row[1]);
    }

    private Object[] row(int key) {
        Object[] row = new Object[rig.rows.schema().columns().size()];
        row[0] = key;
        row[1] = writes++;
        return row;
    }

    private void copy(TableSchema schema) {
        rig.startCopy(schema);
        if (random.nextBoolean()) {
            rig.transaction(stamp -> {});
        }
        rig.cuts.publish(0);
        IntStream.range(0, readers.size()).forEach(this::read);
        Map<Integer, Integer> rows = new TreeMap<>();
        Stamp stamp = new Stamp(0, rig.micros() + random.nextInt(2_000) - 1_000);
        IntStream.range(0, KEYS).forEach(any -> write(rows, stamp));
        rig.admit();
        rig.cuts.publish(0);
        states.put(rig.cutMicros(), rows);
    }

    private void erase(int key) {
        Map<Integer, Integer> next = new TreeMap<>(states.lastEntry().getValue());
        if (next.remove(key) != null) {
            states.put(rig.transaction(stamp -> rig.rows.delete(row(key), stamp)), next);
            rig.cuts.publish(0);
        }
        IntStream.range(0, readers.size()).forEach(this::drain);
        rig.erase(key);
        states.values().forEach(state -> state.remove(key));
    }

    private void start() {
        List<Long> times = List.copyOf(states.keySet());
        long past = times.get(random.nextInt(times.size()));
        long now = rig.cutMicros();
        Reader start =
                switch (random.nextInt(5)) {
                    case 0 -> new Reader(FeedPosition.snapshot(), Map.of(), now);
                    case 1 -> new Reader(FeedPosition.latest(), stateAt(now), now);
                    case 2 -> new Reader(FeedPosition.earliest(), Map.of(), states.firstKey());
                    case 3 -> new Reader(FeedPosition.asOf(past), Map.of(), past);
                    default -> new Reader(FeedPosition.after(past), stateAt(past), past);
                };
        read(keep(start));
    }

    private int keep(Reader reader) {
        if (readers.size() < 10) {
            readers.add(reader);
            return readers.size() - 1;
        }
        int place = random.nextInt(readers.size());
        readers.set(place, reader);
        return place;
    }

    private void drain(int place) {
        while (!read(place, false)) {
            assertThat(readers.get(place).position().tableId()).isPositive();
        }
        assertThat(readers.get(place).position().completeMicros()).isEqualTo(rig.cutMicros());
    }

    private void read(int place) {
        read(place, random.nextInt(8) == 0);
    }

    /** With {@code fork}, another reader stays behind at the position. */
    private boolean read(int place, boolean fork) {
        Reader reader = readers.get(place);
        FeedPosition from = Json.read(Json.write(reader.position()), FeedPosition.class);
        FeedBatch batch = feeds.of(Rig.ADMIN).read(new FeedRequest(new TableName("shop", "t"), columns, from, 0));
        assertThat(batch.changes()).hasSizeLessThanOrEqualTo(TINY.batchChanges());
        Map<Integer, Integer> rows = new TreeMap<>(reader.rows());
        long micros = reader.micros();
        for (Change change : batch.changes()) {
            Integer key = (Integer) change.row()[0];
            if (change.kind() == Change.Kind.SNAPSHOT) {
                assertThat(change.micros()).isLessThanOrEqualTo(micros);
            } else {
                assertThat(change.micros()).isGreaterThan(from.completeMicros()).isGreaterThanOrEqualTo(micros);
                assertUnchanged(rows, micros, change.micros() - 1);
                micros = change.micros();
            }
            Integer after = change.after() == null ? null : (Integer) change.after()[1];
            assertThat(after)
                    .as("key %s from %s", key, from)
                    .isEqualTo(stateAt(micros).get(key));
            assertThat(after == null ? rows.remove(key) : rows.put(key, after))
                    .as("the before-image of key %s from %s", key, from)
                    .isEqualTo(change.before() == null ? null : change.before()[1]);
        }
        if (batch.position().isWhole()) {
            assertUnchanged(rows, micros, batch.position().completeMicros());
            micros = batch.position().completeMicros();
        }
        readers.set(place, new Reader(batch.position(), rows, micros));
        if (fork && from.tableId() != 0) {
            keep(reader);
        }
        return batch.caughtUp();
    }

    private void assertUnchanged(Map<Integer, Integer> rows, long fromMicros, long toMicros) {
        if (fromMicros <= toMicros) {
            states.subMap(states.floorKey(fromMicros), true, toMicros, true)
                    .forEach((time, state) ->
                            assertThat(rows).as("the rows at %s", time).isEqualTo(state));
        }
    }

    private Map<Integer, Integer> stateAt(long micros) {
        return new TreeMap<>(states.floorEntry(micros).getValue());
    }
}
