package io.streamhouse.storage.lake.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.storage.lake.ScannedRows;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;

/** What docs/paimon.md promises to those who read the tables with Paimon. */
class OtherEnginesTest extends PaimonFixture {
    @Example
    void theTableIsKeyedAndHasTheUsersNamesUnlessTheyAreReserved() throws IOException {
        String[] columns = Stream.of(
                        "a, b", "_KEY_a, b", "_value_kind", "__value_kind", "rowkind", "_LEVEL", " ", "x=`y`")
                .map(name -> name + " VARCHAR")
                .toArray(String[]::new);
        startGeneration(
                TableModel.schema(List.of(1, 0), columns),
                List.of(columns, Collections.nCopies(8, "").toArray()));
        FileStoreTable paimon = paimon();
        assertThat(paimon.rowType().getFieldNames())
                .containsExactly(
                        "a, b", "__KEY_a, b", "___value_kind", "__value_kind", "_rowkind", "__LEVEL", "_ ", "x=`y`");
        assertThat(paimon.primaryKeys()).containsExactly("__KEY_a, b", "a, b");
        assertThat(paimon.coreOptions().deletionVectorsEnabled()).isTrue();
        restart();
        commit(model.with(List.of(), List.<Object[]>of(columns)));
        assertCurrent();
    }

    @Example
    void timesKeptAsTextCompareAsTimes() throws IOException, SQLException {
        List<Object[]> rows = Stream.of(0L, 7L, 50_000L, 500_000L, 500_001L, 3_600_000_000L, 86_400_000_000L)
                .map(micros -> new Object[] {micros})
                .toList();
        startGeneration(TableModel.schema(List.of(0), "t TIME"), rows);
        String file = lake.scan(target, warm()).files().get(0).location();
        for (String condition :
                List.of("= TIME '00:00:00.5'", "= TIME '01:00:00'", "<= TIME '00:00:00'", ">= TIME '24:00:00'")) {
            assertThat(ScannedRows.query(
                            "SELECT t FROM read_parquet('" + file + "') WHERE CAST(t AS TIME) " + condition))
                    .containsExactly(condition.split("'")[1]);
        }
        restart();
        commit(model.with(List.of(), rows.subList(2, 4)));
        complete(table.planCold());
        assertCurrent();
    }

    @Example
    void theLatestSnapshotAndTheColdTagNeedNoCatalog() throws IOException {
        fill(100);
        update(IntStream.range(0, 30));
        complete(table.planCold());
        TableModel cold = model;
        startGeneration(TableModel.schema(List.of(0), "code VARCHAR"), List.<Object[]>of(new Object[] {"a"}));
        commit(model.with(List.<Object[]>of(new Object[] {"b"}), List.of()));
        expireAllBut();
        assertThat(spelled(paimon().newReadBuilder(), model)).isEqualTo(model.spelledRows());
        assertThat(spelled(paimon().copy(Map.of("scan.tag-name", "cold")).newReadBuilder(), cold))
                .isEqualTo(cold.spelledRows());
        assertThat(paimon().snapshotManager().earliestSnapshotId()).isEqualTo(warm().id());
    }

    @Example
    void filtersSkipFilesAndLoseNoRows() throws IOException {
        fill(3_000);
        update(IntStream.range(0, 3_000).filter(id -> id % 50 == 0));
        for (int round = 0; round < 2; round++) {
            PredicateBuilder where = new PredicateBuilder(paimon().rowType());
            for (int id : List.of(0, 1, 1_550, 2_999)) {
                Object[] row = model.rows().get(Key.of(model.schema(), new Object[] {id}));
                ReadBuilder byKey = paimon().newReadBuilder().withFilter(where.equal(0, id));
                ReadBuilder byNote =
                        paimon().newReadBuilder().withFilter(where.equal(2, BinaryString.fromString((String) row[2])));
                assertThat(spelled(byKey, model)).containsExactly(ScannedRows.spell(row));
                assertThat(spelled(byNote, model)).containsExactly(ScannedRows.spell(row));
                assertThat(filesRead(byKey)).isLessThanOrEqualTo(3).isLessThan(warm().dataFiles());
            }
            complete(table.planCold());
        }
    }

    @Example
    void compactedFilesHaveABloomFilterOnTheKey() throws SQLException {
        fill(100);
        update(IntStream.range(200, 300));
        complete(table.planCold());
        String file = lake.scan(target, warm()).files().get(0).location();
        assertThat(ScannedRows.query(
                        "SELECT bloom_filter_excludes FROM parquet_bloom_probe('" + file + "', 'id', 150)"))
                .containsExactly("true");
    }

    @Example
    void aTransformBecomesAColumnOfItsOwn() throws IOException {
        useLayout(new Partitioning(Partitioning.Transform.MONTH, "at"), null);
        List<Long> times = Arrays.asList(-1L, 0L, 1L, Long.MAX_VALUE, -Long.MAX_VALUE, null);
        startGeneration(
                TableModel.schema(List.of(0), "id INTEGER", "at TIMESTAMPTZ"),
                IntStream.range(0, times.size())
                        .mapToObj(id -> new Object[] {id, times.get(id)})
                        .toList());
        assertCurrent();
        assertThat(paimon().partitionKeys()).containsExactly("at_month");
        assertThat(paimon().newReadBuilder().newScan().listPartitions())
                .map(partition ->
                        partition.isNullAt(0) ? "NULL" : partition.getString(0).toString())
                .containsExactlyInAnyOrder("1969-12", "1970-01", "infinity", "-infinity", "NULL");
        assertThat(spelled(paimon().newReadBuilder().withPartitionFilter(Map.of("at_month", "1970-01")), model))
                .containsExactly("[1, 0]", "[2, 1]");
    }

    @Example
    void anyTextCanBeAPartitionInsideTheKeyOrOutside() throws IOException {
        useLayout(new Partitioning(Partitioning.Transform.IDENTITY, "region"), null);
        List<String> regions =
                List.of("north", "", " ", "../..", "größe *", "__DEFAULT_PARTITION__", "long".repeat(200));
        for (List<Integer> key : List.of(List.of(0), List.of(0, 1), List.of(1, 0), List.of(1))) {
            List<Object[]> rows = IntStream.range(0, 21)
                    .mapToObj(id -> new Object[] {id, regions.get(id % 7)})
                    .toList();
            startGeneration(TableModel.schema(key, "id INTEGER", "region VARCHAR"), rows);
            assertThat(paimon().partitionKeys()).hasSize(key.equals(List.of(1)) ? 0 : 1);
            restart();
            commit(model.with(List.<Object[]>of(new Object[] {9, "north"}), rows.subList(1, 6)));
            assertCurrent();
            complete(table.planCold());
            assertCurrent();
        }
    }

    @Example
    void aSnapshotThatAnotherProgramWroteStopsTheTable() throws IOException {
        fill(10);
        files.replace(warehouse.folder(target) + "/snapshot/snapshot-2", "{}".getBytes(UTF_8));
        assertThatThrownBy(() -> update(IntStream.of(1)))
                .hasMessageEndingWith("snapshot-2 was written by another program");
        files.delete(warehouse.folder(target) + "/snapshot/snapshot-2");
        restart();
        update(IntStream.of(1));
        assertCurrent();
    }

    private FileStoreTable paimon() {
        return PaimonTables.latest(warehouse, target);
    }

    private static List<String> spelled(ReadBuilder read, TableModel of) throws IOException {
        return PaimonTables.read(read, of.schema()).stream()
                .map(ScannedRows::spell)
                .sorted()
                .toList();
    }

    private static int filesRead(ReadBuilder read) {
        return read.newScan().plan().splits().stream()
                .mapToInt(split -> ((DataSplit) split).dataFiles().size())
                .sum();
    }
}
