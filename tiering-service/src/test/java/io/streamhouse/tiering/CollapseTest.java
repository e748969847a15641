package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.EdgeValues;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.ScannedRows;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.statistics.Statistics;

class CollapseTest {
    private static final TableSchema SCHEMA =
            TableModel.schema(List.of(1, 0), "id INTEGER", "region VARCHAR", "note VARCHAR");

    private record Point(TablePoint point, Map<Key, Object[]> rows) {}

    private Path scratch;

    @BeforeProperty
    void createScratch() throws IOException {
        scratch = Files.createTempDirectory("collapse");
    }

    /** Fails if a spill file was left. */
    @AfterProperty
    void deleteScratch() throws IOException {
        Files.delete(scratch);
    }

    @Property(tries = 300, seed = "20310506")
    void takesTheRowsOfOneCutToThoseOfALaterOne(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 20_000) int memoryBytes) {
        Random random = new Random(seed);
        SourceTable source = new SourceTable(new MemoryHotStore(), new Generation(1, SCHEMA));
        List<Point> cuts = new ArrayList<>(List.of(new Point(source.point(), Map.of())));
        for (int transaction = random.nextInt(12); transaction >= 0; transaction--) {
            if (random.nextInt(3) == 0) {
                source.writeAndUndo(() -> change(source, random));
            }
            change(source, random);
            cuts.add(new Point(source.point(), source.rows()));
        }
        change(source, random);
        int first = random.nextInt(cuts.size());
        Point from = cuts.get(first);
        Point to = cuts.get(first + random.nextInt(cuts.size() - first));

        Map<Key, Object[]> rows = new TreeMap<>(from.rows);
        List<Key> keys = new ArrayList<>();
        try (Collapse changes =
                Collapse.read(source.hot(), from.point.offset(), to.point, scratch, memoryBytes, () -> {})) {
            changes.forEachRemaining(change -> {
                keys.add(change.key());
                assertThat(change.key()).isEqualTo(Key.of(SCHEMA, change.values()));
                assertThat(change.existed()).isEqualTo(from.rows.containsKey(change.key()));
                assertThat(change.existed() || !change.deleted()).isTrue();
                rows.compute(change.key(), (key, old) -> change.deleted() ? null : change.values());
            });
            covered("spilled", changes.spilled());
        }
        covered("skipped a void", to.point.voids().size() > from.point.voids().size());
        assertThat(keys).isSorted().doesNotHaveDuplicates();
        assertThat(ScannedRows.spell(List.copyOf(rows.values())))
                .isEqualTo(ScannedRows.spell(List.copyOf(to.rows.values())));
    }

    @Example
    void everyTypeSurvivesASpill() {
        SourceTable source = new SourceTable(new MemoryHotStore(), new Generation(1, EdgeValues.schema()));
        EdgeValues.rows().forEach(source::put);
        List<String> rows = new ArrayList<>();
        try (Collapse changes = Collapse.read(source.hot(), 0, source.point(), scratch, 1, () -> {})) {
            assertThat(changes.spilled()).isTrue();
            changes.forEachRemaining(change -> rows.add(EdgeValues.show(change.values())));
        }
        assertThat(rows)
                .containsExactlyInAnyOrderElementsOf(
                        EdgeValues.rows().stream().map(EdgeValues::show).toList());
    }

    private static void change(SourceTable source, Random random) {
        for (int count = random.nextInt(30); count > 0; count--) {
            Object[] row = {
                random.nextInt(12) - 6,
                "r".repeat(random.nextInt(3)),
                "n".repeat(random.nextInt(20) == 0 ? 3_000 : 1) + random.nextInt()
            };
            if (random.nextInt(3) == 0) {
                source.delete(row);
            } else {
                source.put(row);
            }
        }
    }

    private static void covered(String label, boolean happened) {
        Statistics.label(label).collect(happened).coverage(checker -> {
            checker.check(true).percentage(percent -> percent > 15);
            checker.check(false).percentage(percent -> percent > 15);
        });
    }
}
