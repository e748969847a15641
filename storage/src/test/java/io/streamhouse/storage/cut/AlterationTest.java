package io.streamhouse.storage.cut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.RandomEvolution;
import io.streamhouse.storage.lake.ScannedRows;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.BeforeTry;

/** A table's schema changes with a cut or not at all, wherever its writer dies. */
class AlterationTest {
    private static final long TABLE = 1;

    private MemoryHotStore hot;
    private Generation generation;
    private Cut cut;

    @BeforeTry
    void start() {
        hot = new MemoryHotStore();
        generation = new Generation(1, TableModel.SIMPLE);
        hot.create(generation);
        cut = new Cut(1, 0, 0, Map.of(TABLE, new TablePoint(1, 0, List.of())));
    }

    @Property(tries = 200, seed = "11")
    void everyCutHasTheSchemaAndTheRowsOfOneMoment(@ForAll long seed) {
        Random random = new Random(seed);
        RandomEvolution evolution = new RandomEvolution(random);
        TableModel stored = TableModel.generationAfter(null, TableModel.SIMPLE, List.of());
        for (long epoch = 1; epoch < 6; epoch++) {
            CutWriter cuts = new CutWriter(hot, epoch, cut, this::store);
            TableWriter writer = cuts.recover(TABLE, generation, 1 + random.nextInt(9));
            TableModel model = stored;
            for (int steps = random.nextInt(20); steps > 0; steps--) {
                int choice = random.nextInt(10);
                Object[] row = evolution.row(model.schema(), random.nextInt(5));
                if (choice < 2) {
                    model = model.evolvedTo(evolution.next(model.schema()));
                    cuts.alter(TABLE, new Alteration(model.schema(), List.of(), null));
                } else if (choice < 7) {
                    writer.put(row, new Stamp(1, 1));
                    model = model.with(List.<Object[]>of(row), List.of());
                } else if (choice < 8) {
                    writer.erase(row, new Stamp(1, 1));
                    model = model.with(List.of(), List.<Object[]>of(row));
                } else {
                    cuts.publish(0);
                    stored = model;
                    assertHolds(stored);
                }
            }
        }
    }

    @Example
    void aTableThatIsEmptiedBeforeTheCutKeepsItsNewSchema() {
        CutWriter cuts = new CutWriter(hot, 1, cut, this::store);
        cuts.recover(TABLE, generation);
        TableSchema narrow = TableModel.schema(List.of(0), "id INTEGER");
        cuts.alter(TABLE, new Alteration(narrow, List.of(), null));
        TableWriter emptied = TableWriter.create(hot, new Generation(2, TableModel.SIMPLE), 1);
        cuts.admit(TABLE, emptied);
        emptied.insert(new Object[] {7}, new Stamp(1, 1));
        cuts.publish(0);
        assertHolds(TableModel.generationAfter(null, narrow, List.<Object[]>of(new Object[] {7})));
    }

    @Example
    void aChangeThatNeedsOtherRowsIsRefused() {
        CutWriter cuts = new CutWriter(hot, 1, cut, this::store);
        cuts.recover(TABLE, generation);
        Map.of(
                        "key column id went from INTEGER to BIGINT", TableModel.schema(List.of(0), "id BIGINT"),
                        "column day went from DATE to TIMESTAMP",
                                TableModel.schema(List.of(0), "id INTEGER", "day TIMESTAMP"),
                        "its key changed", TableModel.schema(List.of(0, 1), "id INTEGER", "day DATE"),
                        "it has two columns named ID", TableModel.schema(List.of(0), "id INTEGER", "ID DATE"))
                .forEach((reason, schema) -> assertThatThrownBy(
                                () -> cuts.alter(TABLE, new Alteration(schema, List.of(), null)))
                        .isInstanceOf(DivergedException.class)
                        .hasMessage(reason));
    }

    private void store(CutStep step) {
        TablePoint point = step.changed().getOrDefault(TABLE, cut.tables().get(TABLE));
        Alteration alteration = step.altered().get(TABLE);
        generation = new Generation(point.generation(), alteration == null ? generation.schema() : alteration.schema());
        cut = new Cut(step.sequence(), step.position(), step.timeMicros(), Map.of(TABLE, point));
    }

    private void assertHolds(TableModel model) {
        assertThat(generation.schema()).isEqualTo(model.schema());
        HotTable table = hot.table(generation);
        Map<Key, Version> replayed = new HashMap<>();
        Changelog.read(
                table,
                0,
                cut.tables().get(TABLE),
                change -> replayed.put(Key.of(table.schema(), change.after().values()), change.after()));
        assertThat(replayed.values().stream()
                        .filter(version -> !version.tombstone())
                        .map(version -> ScannedRows.spell(version.values())))
                .containsExactlyInAnyOrderElementsOf(model.spelledRows());
        model.rows()
                .values()
                .forEach(row -> assertThat(ScannedRows.spell(table.lookup(row).values()))
                        .isEqualTo(ScannedRows.spell(row)));
    }
}
