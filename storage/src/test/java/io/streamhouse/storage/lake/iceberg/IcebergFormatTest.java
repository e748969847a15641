package io.streamhouse.storage.lake.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.CommitFailedException;
import io.streamhouse.storage.lake.Compaction;
import io.streamhouse.storage.lake.LakeFixture;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Retention;
import io.streamhouse.storage.lake.SampleValues;
import io.streamhouse.storage.lake.ScannedRows;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** How the tables look to other engines. */
class IcebergFormatTest extends IcebergFixture {
    @Example
    void aTableHasTheUsersColumnsAndOnePositionDeleteFileForEachDataFile() throws IOException {
        fill(100);
        for (int turn = 0; turn < 3; turn++) {
            update(IntStream.range(turn * 10, turn * 10 + 15));
        }
        Table plain = IcebergTables.load(warehouse, target);
        assertThat(metadata().formatVersion()).isEqualTo(2);
        assertThat(plain.schema().columns()).extracting(Types.NestedField::name).containsExactly("id", "day", "note");
        assertThat(plain.schema().identifierFieldNames()).containsExactly("id");
        assertThat(plain.snapshots())
                .allMatch(snapshot -> "0".equals(snapshot.summary().get("total-equality-deletes")));
        assertThat(plan(Expressions.alwaysTrue()))
                .extracting(task -> task.deletes().size())
                .containsExactlyInAnyOrder(1, 1, 1, 0);
        assertThat(plan(Expressions.alwaysTrue()))
                .flatExtracting(FileScanTask::deletes)
                .allMatch(file -> file.content() == FileContent.POSITION_DELETES);
    }

    @Example
    void duckDbReadsADeleteFileOfSeveralPages() throws IOException, SQLException {
        limits = IcebergLimits.DEFAULT;
        restart();
        fill(70_000);
        delete(IntStream.range(0, 70_000).filter(id -> id % 7 > 0));
        assertThat(ScannedRows.query("SELECT concat_ws(' ', file_path, count(DISTINCT pos), min(pos), max(pos)) FROM '"
                        + stored("-deletes.parquet").get(0) + "' GROUP BY file_path"))
                .containsExactly(lake.scan(target, warm()).files().get(0).location() + " 60000 1 69999");
        restart();
        assertCurrent();
    }

    @Example
    void version3HasDeletionVectorsAndGivesEachRowOneId() throws IOException {
        deletionVectors = true;
        useLayout(null, null);
        fill(100);
        update(IntStream.range(0, 10));
        restart();
        update(IntStream.range(5, 25));
        update(IntStream.of(200));
        List<FileScanTask> tasks = plan(Expressions.alwaysTrue());
        assertThat(metadata().formatVersion()).isEqualTo(3);
        assertThat(tasks)
                .flatExtracting(FileScanTask::deletes)
                .hasSize(2)
                .allMatch(file -> file.format() == FileFormat.PUFFIN);
        assertThat(tasks).extracting(task -> task.file().firstRowId()).containsExactlyInAnyOrder(0L, 100L, 110L, 130L);
        assertThat(metadata().nextRowId()).isEqualTo(131);
    }

    @Example
    void compactedFilesAreSortedAndCanBePruned() throws IOException, SQLException {
        fill(1_000);
        update(IntStream.range(0, 1_000).filter(id -> id % 3 == 0));
        complete(table.planCold());
        assertThat(warm().dataFiles()).isGreaterThan(1);
        assertThat(warm().deleteFiles()).isZero();
        assertThat(IcebergTables.load(warehouse, target).refs().get("cold").snapshotId())
                .isEqualTo(warm().id());
        List<FileScanTask> tasks = plan(Expressions.equal("id", 30));
        assertThat(tasks).hasSize(1);
        DataFile file = tasks.get(0).file();
        assertThat(file.splitOffsets()).hasSizeGreaterThan(1);
        assertThat(ScannedRows.query("SELECT id FROM '" + file.location() + "'").stream()
                        .map(Integer::valueOf)
                        .toList())
                .isSorted();
        assertThat(ScannedRows.query("SELECT row_group_id FROM parquet_bloom_probe('" + file.location()
                        + "', 'id', 30) WHERE NOT bloom_filter_excludes"))
                .containsExactly("0");
    }

    @Example
    void partitionsPruneAndManifestsFollowFilesNotCommits() throws IOException {
        useLayout(new Partitioning(Partitioning.Transform.MONTH, "at"), null);
        long month = TimeUnit.DAYS.toMicros(31);
        TableSchema schema = TableModel.schema(List.of(0), "id INTEGER", "at TIMESTAMPTZ", "at_month INTEGER");
        startGeneration(
                schema,
                IntStream.range(0, 300)
                        .mapToObj(id -> new Object[] {id, id * month, 0})
                        .toList());
        for (int id = 300; id < 340; id++) {
            commit(model.with(
                    List.<Object[]>of(new Object[] {id, id == 300 ? Long.MAX_VALUE : id * month, 0}), List.of()));
        }
        Table plain = IcebergTables.load(warehouse, target);
        assertThat(plain.currentSnapshot().allManifests(plain.io())).hasSize(4);
        assertThat(plan(Expressions.equal("at", 5 * month))).hasSize(1);
        assertThat(stored(".metadata.json")).hasSize(9);
        assertThat(warm().rows()).isEqualTo(340);
    }

    @Example
    void anyColumnThatFitsCanPartition() throws IOException {
        Partitioning byValue = new Partitioning(Partitioning.Transform.IDENTITY, "the value");
        useLayout(byValue, null);
        for (Map.Entry<String, List<Object>> type : SampleValues.byType().entrySet()) {
            TableSchema schema = TableModel.schema(List.of(0), "id INTEGER", "the value " + type.getKey());
            List<Object> values = type.getValue();
            startGeneration(
                    schema,
                    IntStream.range(0, 2 * values.size())
                            .mapToObj(id -> new Object[] {id, values.get(id / 2)})
                            .toList());
            restart();
            commit(model.with(List.<Object[]>of(new Object[] {0, null}, new Object[] {99, values.get(1)}), List.of()));
            complete(table.planCold());
            assertThat(metadata().spec().isPartitioned()).isEqualTo(byValue.fits(schema));
            assertCurrent();
        }
        expireAllBut();
        assertThat(metadata().schemas()).hasSize(1);
        assertThat(metadata().specs()).hasSize(1);
        assertThat(metadata().properties().keySet())
                .filteredOn(name -> name.startsWith("streamhouse.schema."))
                .hasSize(1);
    }

    @Example
    void expiryLeavesNoOrphans() throws IOException {
        fill(300);
        for (int turn = 0; turn < 20; turn++) {
            update(IntStream.range(turn * 9, turn * 9 + 40));
            table.planCompaction().ifPresent(LakeFixture::complete);
            table.expire(new Retention(Set.of(), Instant.EPOCH, 3));
        }
        assertThat(metadata().snapshots()).hasSize(3);
        assertThat(table.removeOrphans().filesRemoved()).isZero();
    }

    @Example
    void aRivalWhoseFilesWereTakenForOrphansCannotCommitThem() throws IOException {
        fill(100);
        update(IntStream.range(0, 50));
        try (LakeTable rival = createLake(warehouse).open(target);
                Compaction compaction = rival.planCold()) {
            compaction.run();
            assertThat(table.removeOrphans().filesRemoved()).isPositive();
            assertThatThrownBy(compaction::commit).isInstanceOf(CommitFailedException.class);
            update(IntStream.of(1));
            assertThatThrownBy(rival::removeOrphans).isInstanceOf(CommitFailedException.class);
        }
        restart();
        assertCurrent();
    }

    @Example
    void theStoredPropertiesAndCutAreAsReleased() throws IOException {
        fill(3);
        Map<String, String> stored = new TreeMap<>(metadata().properties());
        stored.putAll(metadata().currentSnapshot().summary());
        stored.keySet().removeIf(name -> !name.startsWith("streamhouse."));
        try (InputStream golden = IcebergFormatTest.class.getResourceAsStream("version-1.properties")) {
            Properties released = new Properties();
            released.load(golden);
            assertThat(stored).isEqualTo(released);
        }
    }

    @Example
    void aNewerVersionIsRefused() {
        fill(3);
        IcebergTables.load(warehouse, target)
                .updateProperties()
                .set("streamhouse.version", "2")
                .commit();
        assertThatThrownBy(() -> lake.open(target))
                .isInstanceOfSatisfying(
                        StreamhouseException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FORMAT_TOO_NEW));
    }

    @Example
    void theEndOfTheDayIsKeptAlthoughIcebergHasNoSuchTime() {
        startGeneration(
                TableModel.schema(List.of(0), "at TIME"), List.<Object[]>of(new Object[] {TimeUnit.DAYS.toMicros(1)}));
        assertThat(ScannedRows.read(lake.scan(target, warm()), model.schema())).isEqualTo(model.spelledRows());
    }

    @Example
    void aCopiedWarehouseIsNotWritten() {
        fill(3);
        Warehouse copy = new Warehouse(files, root + "/copy", warehouse.pointers(), warehouse.scratch());
        assertThatThrownBy(() -> createLake(copy).open(target))
                .isInstanceOf(StreamhouseException.class)
                .hasMessageContaining(warehouse.folder(target));
    }

    private TableMetadata metadata() {
        return new PointerOperations(warehouse, target).current();
    }

    private List<FileScanTask> plan(Expression filter) throws IOException {
        List<FileScanTask> tasks = new ArrayList<>();
        try (CloseableIterable<FileScanTask> planned =
                IcebergTables.load(warehouse, target).newScan().filter(filter).planFiles()) {
            planned.forEach(tasks::add);
        }
        return tasks;
    }
}
