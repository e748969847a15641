package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.lake.LakeScan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.assertj.core.util.Files;
import org.roaringbitmap.RoaringBitmap;

/** Random histories of writes, undone writes and lake commits, read at every kind of plan, against a map. */
class ReadPlanModelTest {
    private static final int KEYS = 12;
    private static java.io.File directory;
    private static House plain;
    private static House mirrored;
    private static House house;

    @BeforeContainer
    static void open() throws Exception {
        directory = Files.newTemporaryFolder();
        plain = new House(directory.toPath().resolve("plain"), SqlLimits.DEFAULT);
        mirrored = new House(directory.toPath().resolve("mirrored"), SqlLimits.DEFAULT, 1L << 30);
    }

    @AfterContainer
    static void close() throws SQLException {
        plain.close();
        mirrored.close();
        Files.delete(directory);
    }

    @Property(tries = 25, seed = "20310506")
    void everyPlanGivesTheRowsAtItsCut(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        house = random.nextInt(3) == 0 ? mirrored : plain;
        History history = new History(random);
        if (house == mirrored) {
            do {
                history.step();
            } while (history.snapshots.isEmpty());
            house.pin("shop.t", history.table, history.snapshots.get(0), history.position);
            house.awaitMirror("t");
        }
        List<Answer> unread = new ArrayList<>();
        List<List<String>> expected = new ArrayList<>();
        for (int step = 0; step < 12; step++) {
            history.step();
            Point cut = history.cuts.get(Math.max(0, history.cuts.size() - 1 - random.nextInt(3)));
            List<LakeSnapshot> lakes = history.snapshots.stream()
                    .filter(each -> each.cut().offset() <= cut.point().offset())
                    .toList();
            int lake = lakes.size() - 1 - random.nextInt(2);
            house.pin("shop.t", history.table, lake < 0 ? null : lakes.get(lake), cut.point(), cut.position());

            int key = random.nextInt(KEYS);
            assertThat(house.rows("FROM t WHERE b = 'k%s' AND a = %s".formatted(key % 3, key / 3)))
                    .isEqualTo(cut.rows(each -> each == key));
            int value = random.nextInt(4);
            assertThat(house.rows("FROM t WHERE v = " + value + " ORDER BY a, b"))
                    .isEqualTo(cut.rows(each -> cut.values().get(each) == value));
            assertThat(house.splitRows("t", List.of("a", "b", "v"))).isEqualTo(cut.rows(each -> true));
            Condition onKey =
                    new Condition("b", List.of(Condition.Range.only(Primitive.VARCHAR, "k" + key % 3)), false);
            assertThat(house.splitRows("t", List.of("a", "b", "v"), onKey))
                    .filteredOn(row -> row.contains("k" + key % 3))
                    .isEqualTo(cut.rows(each -> each % 3 == key % 3));
            if (unread.size() < 4 && random.nextBoolean()) {
                unread.add(house.open("FROM t ORDER BY a, b"));
                expected.add(cut.rows(each -> true));
            }
        }
        for (int index = 0; index < unread.size(); index++) {
            try (Answer answer = unread.get(index)) {
                assertThat(House.rows(answer.result())).isEqualTo(expected.get(index));
            }
        }
    }

    private record Point(TablePoint point, long position, Map<Integer, Integer> values) {
        List<String> rows(Predicate<Integer> keys) {
            return values.keySet().stream()
                    .filter(keys)
                    .map(key -> List.of(key / 3, "k" + key % 3, values.get(key)).toString())
                    .toList();
        }
    }

    private static final class History {
        final Generation table = house.generation(2, "a INTEGER", "b VARCHAR", "v INTEGER");
        final List<Point> cuts = new ArrayList<>();
        final List<LakeSnapshot> snapshots = new ArrayList<>();
        private final Random random;
        private final Map<Integer, Integer> values = new TreeMap<>();
        private final List<OffsetRange> voids = new ArrayList<>();
        private final List<LakeScan.DataFile> files = new ArrayList<>();
        private final List<List<Integer>> keysByFile = new ArrayList<>();
        private final Set<Integer> changed = new TreeSet<>();
        private long position;

        History(Random random) {
            this.random = random;
        }

        void step() throws Exception {
            if (random.nextInt(4) == 0) {
                writeAndUndo();
            }
            position++;
            for (int count = random.nextInt(7); count > 0; count--) {
                int key = random.nextInt(KEYS);
                Integer value = random.nextInt(4) == 0 ? null : random.nextInt(4);
                write(key, value);
                values.compute(key, (same, old) -> value);
                changed.add(key);
            }
            cuts.add(new Point(new TablePoint(table.id(), end(), voids), position, new TreeMap<>(values)));
            if (random.nextInt(3) == 0) {
                commitToLake();
            }
        }

        /** As a fenced writer's late writes are, with an old position. */
        private void writeAndUndo() {
            long from = end();
            int key = random.nextInt(KEYS);
            write(key, random.nextBoolean() ? null : 99);
            write(key, values.get(key));
            voids.add(new OffsetRange(from, end()));
        }

        private void write(int key, Integer value) {
            if (value == null) {
                house.delete(table, position, key / 3, "k" + key % 3);
            } else {
                house.upsert(table, position, key / 3, "k" + key % 3, value);
            }
        }

        private void commitToLake() throws Exception {
            for (int index = 0; index < files.size(); index++) {
                LakeScan.DataFile file = files.get(index);
                RoaringBitmap deleted = file.deleted().clone();
                changed.stream()
                        .mapToInt(keysByFile.get(index)::indexOf)
                        .filter(row -> row >= 0)
                        .forEach(deleted::add);
                files.set(index, new LakeScan.DataFile(file.location(), file.rows(), file.bytes(), deleted));
            }
            List<Integer> live = changed.stream().filter(values::containsKey).toList();
            if (!live.isEmpty()) {
                keysByFile.add(live);
                files.add(house.file(
                        table,
                        live.stream()
                                .map(key -> "(%s, 'k%s', %s)".formatted(key / 3, key % 3, values.get(key)))
                                .collect(Collectors.joining(", ", "VALUES ", ""))));
            }
            changed.clear();
            snapshots.add(house.snapshot(table, end(), List.copyOf(files)));
        }

        private long end() {
            return house.hot.table(table).endOffset();
        }
    }
}
