package io.streamhouse.storage.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/** One lake table in a fresh warehouse, with faults at hand, and the model of what it should hold. */
public abstract class LakeFixture {
    protected Path root;
    protected Faults faults;
    protected FaultyFileStore files;
    protected Warehouse warehouse;
    protected LakeTarget target;
    protected Lake lake;
    protected LakeTable table;
    protected TableModel model;

    /** A lake that knows nothing yet, as after a restart. It may use tiny sizes, to reach every path with few rows. */
    protected abstract Lake createLake(Warehouse warehouse);

    /** The layout to test, with these two settings. */
    protected abstract LakeLayout layout(Partitioning partitioning, String coldLocation);

    /** The snapshot's rows by the format's own reader, in the classes that {@link DataType} names. */
    protected abstract List<Object[]> readWithOwnReader(LakeSnapshot snapshot) throws IOException;

    @BeforeTry
    protected void createWarehouse() throws IOException {
        root = Files.createTempDirectory("lake");
        faults = new Faults();
        files = new FaultyFileStore(faults);
        warehouse = new Warehouse(files, root + "/warehouse", new MemoryPointers(faults), root.resolve("scratch"));
        model = null;
        table = null;
        useLayout(null, null);
    }

    @AfterTry
    protected void deleteWarehouse() throws IOException {
        faults.heal();
        table.close();
        new LocalFileStore().deleteFolder(root.toString());
    }

    /** Only before the first commit. */
    protected void useLayout(Partitioning partitioning, String coldLocation) {
        target = new LakeTarget(7, "shop/orders-7", layout(partitioning, coldLocation));
        restart();
    }

    protected void restart() {
        if (table != null) {
            table.close();
        }
        lake = createLake(warehouse);
        table = lake.open(target);
    }

    protected MaintenanceCost commit(TableModel next) {
        MaintenanceCost cost = next.commitTo(table, model);
        model = next;
        return cost;
    }

    protected void startGeneration(TableSchema schema, List<Object[]> rows) {
        commit(TableModel.generationAfter(model, schema, rows));
    }

    /** A generation of {@link TableModel#SIMPLE} with ids from 0. */
    protected void fill(int rows) {
        startGeneration(TableModel.SIMPLE, TableModel.simpleRows(IntStream.range(0, rows), "first "));
    }

    protected MaintenanceCost update(IntStream ids) {
        return commit(model.with(TableModel.simpleRows(ids, "at " + model.cut().sequence() + " "), List.of()));
    }

    protected void delete(IntStream ids) {
        commit(model.with(List.of(), TableModel.simpleRows(ids, "")));
    }

    protected static MaintenanceCost complete(Compaction planned) {
        try (planned) {
            planned.run();
            return planned.commit();
        }
    }

    /** Keeps nothing but these and the reported snapshots. */
    protected MaintenanceCost expireAllBut(Long... pinned) {
        return table.expire(new Retention(Set.of(pinned), Instant.now().plusSeconds(3600), 1));
    }

    protected LakeSnapshot warm() {
        return table.state().warm();
    }

    protected void assertHolds(LakeSnapshot snapshot, TableModel expected) throws IOException {
        assertThat(snapshot.cut()).isEqualTo(expected.cut());
        assertThat(snapshot.schema()).isEqualTo(expected.schema());
        List<String> rows = expected.spelledRows();
        assertThat(ScannedRows.read(lake.scan(target, snapshot), snapshot.schema()).stream()
                        .sorted()
                        .toList())
                .as("the scan")
                .isEqualTo(rows);
        assertThat(readWithOwnReader(snapshot).stream()
                        .map(ScannedRows::spell)
                        .sorted()
                        .toList())
                .as("the format's own reader")
                .isEqualTo(rows);
        List<String> read = new ArrayList<>();
        lake.read(target, snapshot, (row, micros) -> {
            assertThat(micros).isEqualTo(TableModel.timeOf(Key.of(snapshot.schema(), row)));
            read.add(ScannedRows.spell(row));
        });
        assertThat(read.stream().sorted().toList()).as("the rows read").isEqualTo(rows);
        assertThat(snapshot.rows()).isEqualTo(rows.size());
    }

    protected void assertCurrent() throws IOException {
        assertHolds(warm(), model);
    }

    /** Every file of the table, wherever it is. */
    protected List<FileStore.Entry> storedFiles() throws IOException {
        List<FileStore.Entry> found = new ArrayList<>();
        for (String folder : new TreeSet<>(List.of(warehouse.folder(target), warehouse.coldFolder(target)))) {
            files.list(folder, found::add);
        }
        return found;
    }
}
