package io.streamhouse.storage.cut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;

/** Cuts, recovery and fencing against a model: a list of transactions, and the maps that they leave. */
class CutWriterTest {
    private static final TableSchema SCHEMA = new TableSchema(
            List.of(
                    new Column(1, "id", DataType.Primitive.INTEGER),
                    new Column(2, "value", DataType.Primitive.INTEGER)),
            List.of(0));
    private static final List<Generation> TABLES = List.of(new Generation(1, SCHEMA), new Generation(2, SCHEMA));
    private static final Stamp STAMP = new Stamp(1, 1);

    /** A null key before is an insert, and a null key after a delete. */
    private record Step(long table, Integer before, Integer after, int value) {}

    private static final class Crash extends RuntimeException {}

    @Property(seed = "20310506", tries = 400)
    void everyCutIsTheSourceAfterOneCommitWhateverCrashes(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 9) int chunk) {
        Simulation simulation = new Simulation(new Random(seed), chunk);
        simulation.run();
        Statistics.label("undone")
                .collect(simulation.cut.tables().values().stream()
                        .anyMatch(point -> !point.voids().isEmpty()))
                .coverage(seen -> seen.check(true).percentage(share -> share > 50));
        Statistics.label("fenced write caught")
                .collect(simulation.caught > 0)
                .coverage(seen -> seen.check(true).percentage(share -> share > 5));
    }

    @Test
    void aTableThatLacksARowWhichTheSourceUpdatesIsWithdrawn() {
        MemoryHotStore hot = new MemoryHotStore();
        List<CutStep> steps = new ArrayList<>();
        CutWriter cuts = new CutWriter(hot, 1, Cut.NONE, steps::add);
        TableWriter wrong = TableWriter.create(hot, TABLES.get(0), 1);
        cuts.admit(1, wrong);
        cuts.admit(2, TableWriter.create(hot, TABLES.get(1), 1));
        wrong.update(row(7, 0), row(7, 1), STAMP);

        assertThat(cuts.flush()).containsOnlyKeys(1L);
        cuts.publish(0);
        assertThat(steps.get(0).changed()).containsOnlyKeys(2L);
    }

    @Test
    void timesRiseEvenWhenTheSourcesClockFalls() {
        CutWriter cuts = new CutWriter(new MemoryHotStore(), 1, new Cut(3, 10, 500, Map.of()), step -> {});
        assertThat(cuts.begin(11, 400).timeMicros()).isEqualTo(501);
        assertThatThrownBy(() -> cuts.publish(0)).hasMessageContaining("inside a transaction");
    }

    @Test
    void aHotLogThatEndsBeforeTheCutIsNotCarriedOn() {
        MemoryHotStore hot = new MemoryHotStore();
        hot.create(TABLES.get(0));
        CutWriter cuts =
                new CutWriter(hot, 2, new Cut(1, 1, 1, Map.of(1L, new TablePoint(1, 5, List.of()))), step -> {});
        assertThatThrownBy(() -> cuts.recover(1, TABLES.get(0))).isInstanceOf(LogLostException.class);
    }

    private static Object[] row(int key, int value) {
        return new Object[] {key, value};
    }

    private static final class Simulation implements HotStore {
        private final Random random;
        private final int chunk;
        private final MemoryHotStore hot = new MemoryHotStore();
        private final List<List<Step>> transactions = new ArrayList<>();
        /** After each number of transactions, by table and key. */
        private final List<Map<Long, Map<Integer, Integer>>> states = new ArrayList<>();
        /** Writes of a dead writer that are still on their way. */
        private final Deque<Runnable> late = new ArrayDeque<>();

        private Cut cut;
        private int crashes;
        private int caught;
        private int dying = -1;

        Simulation(Random random, int chunk) {
            this.random = random;
            this.chunk = chunk;
            TABLES.forEach(hot::create);
            cut = new Cut(1, 0, 0, Map.of(1L, new TablePoint(1, 0, List.of()), 2L, new TablePoint(2, 0, List.of())));
            states.add(Map.of(1L, Map.of(), 2L, Map.of()));
            for (int count = 0; count < 25; count++) {
                drawTransaction();
            }
        }

        private void drawTransaction() {
            Map<Long, Map<Integer, Integer>> state = new HashMap<>();
            states.get(states.size() - 1).forEach((table, rows) -> state.put(table, new HashMap<>(rows)));
            List<Step> steps = new ArrayList<>();
            for (int left = random.nextInt(6); left > 0; left--) {
                long table = 1 + random.nextInt(2);
                Map<Integer, Integer> rows = state.get(table);
                int key = random.nextInt(6);
                Integer before = rows.remove(key) == null ? null : key;
                int other = random.nextInt(6);
                Integer after = before == null || rows.containsKey(other)
                        ? Integer.valueOf(key)
                        : other == 0 ? null : Integer.valueOf(other);
                Step step = new Step(table, before, after, random.nextInt(1000));
                if (after != null) {
                    rows.put(after, step.value());
                }
                steps.add(step);
            }
            transactions.add(steps);
            states.add(state);
        }

        void run() {
            for (long epoch = 1; cut.position() < transactions.size(); epoch++) {
                assertThat(epoch).as("lives").isLessThan(200);
                dying = -1;
                try {
                    live(epoch);
                } catch (Crash expected) {
                    crashes++;
                } catch (IllegalStateException e) {
                    assertThat(e).hasMessageMatching("another writer wrote.*|a fenced writer.*");
                    caught++;
                }
            }
        }

        private void live(long epoch) {
            CutWriter cuts = new CutWriter(this, epoch, cut, this::store);
            Map<Long, TableWriter> writers = new HashMap<>();
            TABLES.forEach(table -> writers.put(table.id(), cuts.recover(table.id(), table, chunk)));
            for (int index = (int) cut.position(); index < transactions.size(); index++) {
                Stamp stamp = cuts.begin(index + 1, random.nextInt(100));
                for (Step step : transactions.get(index)) {
                    TableWriter writer = writers.get(step.table());
                    if (step.before() == null) {
                        writer.insert(row(step.after(), step.value()), stamp);
                    } else if (step.after() == null) {
                        writer.delete(row(step.before(), 0), stamp);
                    } else {
                        writer.update(row(step.before(), 0), row(step.after(), step.value()), stamp);
                    }
                }
                cuts.reach(index + 1);
                if (random.nextBoolean() || index == transactions.size() - 1) {
                    cuts.publish(0);
                }
            }
        }

        private void store(CutStep step) {
            assertThat(step.timeMicros()).isGreaterThan(cut.timeMicros());
            Map<Long, TablePoint> points = new HashMap<>(cut.tables());
            points.putAll(step.changed());
            cut = new Cut(step.sequence(), step.position(), step.timeMicros(), points);
            TABLES.forEach(table -> assertThat(replay(table))
                    .isEqualTo(states.get((int) cut.position()).get(table.id())));
        }

        /** Also checks that no change is forged: each starts from the version that the one before it left. */
        private Map<Integer, Integer> replay(Generation table) {
            Map<Integer, Integer> rows = new HashMap<>();
            Changelog.read(hot.table(table), 0, cut.tables().get(table.id()), change -> {
                int key = (Integer) change.after().values()[0];
                Object before = change.before() == null ? null : change.before().values()[1];
                assertThat(before).as("before-image of key %d", key).isEqualTo(rows.remove(key));
                if (!change.after().tombstone()) {
                    rows.put(key, (Integer) change.after().values()[1]);
                }
            });
            return rows;
        }

        private void write(Runnable write) {
            if (dying < 0 && !late.isEmpty() && random.nextInt(4) == 0) {
                late.poll().run();
            }
            if (dying < 0 && crashes < 6 && random.nextInt(25) == 0) {
                dying = random.nextInt(3);
            }
            if (dying == 0) {
                throw new Crash();
            }
            if (dying > 0) {
                late.add(write);
                dying--;
            } else {
                write.run();
            }
        }

        @Override
        public HotTable table(Generation generation) {
            HotTable real = hot.table(generation);
            return new HotTable() {
                @Override
                public TableSchema schema() {
                    return real.schema();
                }

                @Override
                public long startOffset() {
                    return real.startOffset();
                }

                @Override
                public long endOffset() {
                    return real.endOffset();
                }

                @Override
                public void read(OffsetRange range, Consumer<LogRecord> records) {
                    real.read(range, records);
                }

                @Override
                public Version lookup(Object[] row) {
                    return real.lookup(row);
                }

                @Override
                public BitSet contains(List<Key> keys) {
                    return real.contains(keys);
                }

                @Override
                public HotWriter writer() {
                    return faulty(real);
                }
            };
        }

        private HotWriter faulty(HotTable table) {
            HotWriter writer = table.writer();
            return new HotWriter() {
                @Override
                public void upsert(Version version) {
                    write(() -> writer.upsert(version));
                }

                @Override
                public void delete(Object[] row) {
                    write(() -> writer.delete(row));
                }

                @Override
                public long flush() {
                    if (dying >= 0) {
                        throw new Crash();
                    }
                    return writer.flush();
                }
            };
        }

        @Override
        public void create(Generation generation) {
            hot.create(generation);
        }

        @Override
        public void drop(long generationId) {
            hot.drop(generationId);
        }

        @Override
        public Set<Long> generations() {
            return hot.generations();
        }

        @Override
        public void close() {}
    }
}
