package io.streamhouse.storage.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.Partitioning;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.Example;

/** What every {@link Lake} must do. See also {@link LakeModelContract}. */
public abstract class LakeContract extends LakeFixture {
    @Example
    public void anEmptyTableGetsASnapshot() throws IOException {
        assertThat(table.state()).isNull();
        assertThat(storedFiles()).isEmpty();
        fill(0);
        restart();
        assertCurrent();
        assertThat(table.state().location()).isEqualTo(warehouse.folder(target));
        assertThat(table.state().cold()).isNull();
    }

    @Example
    public void changesApplyAcrossRestartsAndOldSnapshotsStayAsTheyWere() throws IOException {
        fill(500);
        LakeSnapshot first = warm();
        TableModel firstModel = model;
        update(IntStream.range(450, 550));
        restart();
        delete(IntStream.range(400, 500));
        update(IntStream.of(0, 420, 549));
        update(IntStream.empty());
        assertCurrent();
        assertHolds(first, firstModel);
        delete(IntStream.range(0, 600));
        assertCurrent();
    }

    @Example
    public void aNewGenerationReplacesSchemaAndRows() throws IOException {
        fill(50);
        update(IntStream.range(0, 10));
        LakeSnapshot old = warm();
        TableModel oldModel = model;
        startGeneration(
                TableModel.schema(List.of(1), "id VARCHAR", "code BIGINT"),
                List.of(new Object[] {"a", 1L}, new Object[] {null, 2L}));
        restart();
        assertCurrent();
        assertHolds(old, oldModel);
        fill(0);
        assertCurrent();
    }

    @Example
    public void everyTypeComesBackExactly() throws IOException {
        Map<String, List<Object>> samples = SampleValues.byType();
        List<String> columns = new ArrayList<>(List.of("id INTEGER"));
        for (String type : samples.keySet()) {
            columns.add("c" + columns.size() + " " + type);
            columns.add("c" + columns.size() + " " + type + "[]");
        }
        List<Object[]> rows = new ArrayList<>();
        for (int id = 0; id <= SampleValues.MOST; id++) {
            List<Object> row = new ArrayList<>(List.of(id));
            for (List<Object> values : samples.values()) {
                row.add(id < values.size() ? values.get(id) : null);
                List<Object> list = new ArrayList<>(values.subList(0, Math.min(id, values.size())));
                if (id % 2 == 1) {
                    list.add(list.size() / 2, null);
                }
                row.add(id == SampleValues.MOST ? null : list);
            }
            rows.add(row.toArray());
        }
        startGeneration(TableModel.schema(List.of(0), columns.toArray(String[]::new)), rows.subList(0, 3));
        commit(model.with(rows.subList(2, rows.size()), List.of()));
        assertCurrent();
        restart();
        complete(table.planCold());
        assertCurrent();
    }

    @Example
    public void everyTypeCanBeAKey() throws IOException {
        for (Map.Entry<String, List<Object>> type : SampleValues.byType().entrySet()) {
            Function<Integer, List<Object[]>> rows = version -> type.getValue().stream()
                    .map(key -> new Object[] {version, key})
                    .toList();
            startGeneration(TableModel.schema(List.of(1), "version INTEGER", "key " + type.getKey()), rows.apply(1));
            restart();
            commit(model.with(rows.apply(2).subList(1, type.getValue().size()), List.of()));
            complete(table.planCold());
            commit(model.with(List.of(), rows.apply(3).subList(1, 2)));
            assertCurrent();
        }
    }

    /** DuckDB skips row groups by statistics and Bloom filters, and misreads a Bloom filter on a binary column. */
    @Example
    public void duckDbFindsEveryKeyByValue() throws SQLException {
        for (Map.Entry<String, List<Object>> type : SampleValues.byType().entrySet()) {
            List<Object[]> rows =
                    type.getValue().stream().map(id -> new Object[] {id}).toList();
            startGeneration(TableModel.schema(List.of(0), "id " + type.getKey()), rows);
            commit(model.with(rows.subList(0, 1).stream().map(Object[]::clone).toList(), List.of()));
            complete(table.planCold());
            LakeScan scan = lake.scan(target, warm());
            String id = "CAST(\"" + scan.fileColumns().get(0) + "\" AS " + type.getKey() + ")";
            String from = " FROM '" + scan.files().get(0).location() + "'";
            for (String text : ScannedRows.query("SELECT CAST(" + id + " AS VARCHAR)" + from)) {
                String literal = text.equals("-0.0") ? "0" : text.replace("\0", "' || chr(0) || '");
                String condition = id + " = CAST('" + literal + "' AS " + type.getKey() + ")";
                assertThat(ScannedRows.query("SELECT 1" + from + " WHERE " + condition))
                        .as(condition)
                        .hasSize(1);
            }
        }
    }

    @Example
    public void anyColumnNameWillDo() throws IOException {
        List<String> names = List.of(
                "order id",
                "order_x20id",
                "a.b",
                "1st",
                "größe",
                "名前",
                "say \"hi\"",
                "Mixed",
                "file_row_number",
                "filename",
                "pos",
                "😀");
        IntStream ids = IntStream.range(0, 5);
        List<Object[]> rows = ids.mapToObj(
                        id -> names.stream().map(name -> name + id).toArray())
                .toList();
        startGeneration(
                TableModel.schema(
                        List.of(2, 0),
                        names.stream().map(name -> name + " VARCHAR").toArray(String[]::new)),
                rows);
        restart();
        commit(model.with(List.of(), rows.subList(0, 1)));
        assertCurrent();
        complete(table.planCold());
        assertCurrent();
    }

    @Example
    public void aCommitFromAnotherCutIsRefused() throws IOException {
        fill(10);
        TableModel stale = model;
        update(IntStream.of(1));
        TableModel next = stale.with(TableModel.simpleRows(IntStream.of(2), "late"), List.of());
        assertThatThrownBy(() -> next.commitTo(table, stale)).isInstanceOf(CommitFailedException.class);
        restart();
        assertThatThrownBy(() -> next.commitTo(table, null)).isInstanceOf(CommitFailedException.class);
        restart();
        assertCurrent();
    }

    @Example
    public void ofTwoWritersTheSecondIsRefused() throws IOException {
        fill(10);
        TableModel shared = model;
        try (LakeTable rival = createLake(warehouse).open(target)) {
            update(IntStream.of(1));
            TableModel next = shared.with(TableModel.simpleRows(IntStream.of(2), "rival"), List.of());
            assertThatThrownBy(() -> next.commitTo(rival, shared)).isInstanceOf(CommitFailedException.class);
        }
        restart();
        assertCurrent();
    }

    @Example
    public void aCommitThatFailsAtAnyStepHappensWhollyOrNotAtAll() throws IOException {
        fill(100);
        boolean unknownButCommitted = false;
        for (int step = 0, fired = -1; faults.fired() > fired; step++) {
            fired = faults.fired();
            TableModel next = model.with(TableModel.simpleRows(IntStream.range(0, 40), "step " + step), List.of());
            faults.failOnceAfter(step);
            RuntimeException failure = null;
            try {
                next.commitTo(table, model);
            } catch (RuntimeException e) {
                failure = e;
            }
            faults.heal();
            restart();
            if (failure == null || warm().cut().equals(next.cut())) {
                assertThat(failure == null || failure instanceof CommitUnknownException)
                        .as("%s", failure)
                        .isTrue();
                unknownButCommitted |= failure != null;
                model = next;
            }
            assertCurrent();
        }
        assertThat(unknownButCommitted).isTrue();
    }

    @Example
    public void aCompactionCarriesOverWhatChangesWhileItRuns() throws IOException {
        fill(300);
        update(IntStream.range(0, 100));
        update(IntStream.range(300, 310));
        try (Compaction compaction = table.planCold()) {
            update(IntStream.range(50, 150));
            expireAllBut();
            compaction.run();
            delete(IntStream.range(290, 310));
            table.removeOrphans();
            assertThat(compaction.commit().filesRemoved()).isPositive();
        }
        assertCurrent();
        assertHolds(table.state().cold(), model);
        update(IntStream.range(0, 320).filter(id -> id % 7 == 0));
        assertCurrent();
    }

    @Example
    public void aCompactionOfAnEarlierGenerationDoesNothing() throws IOException {
        fill(100);
        update(IntStream.range(0, 50));
        try (Compaction compaction = table.planCold()) {
            compaction.run();
            fill(3);
            compaction.commit();
        }
        assertCurrent();
    }

    @Example
    public void theColdSnapshotStaysAtItsCutAndCleanFilesAreNotRewritten() throws IOException {
        fill(200);
        update(IntStream.range(0, 50));
        complete(table.planCold());
        TableModel cold = model;
        assertThat(complete(table.planCold()).bytesWritten()).isZero();
        update(IntStream.range(20, 80));
        update(IntStream.range(60, 90));
        expireAllBut();
        table.removeOrphans();
        restart();
        assertHolds(table.state().cold(), cold);
        assertCurrent();
    }

    @Example
    public void expirySparesPinnedSnapshotsAndFreesTheRest() throws IOException {
        fill(100);
        update(IntStream.range(0, 60));
        LakeSnapshot pinned = warm();
        TableModel pinnedModel = model;
        for (int round = 0; round < 4; round++) {
            update(IntStream.range(0, 100));
            complete(table.planCold());
        }
        assertThat(table.expire(new Retention(Set.of(), Instant.EPOCH, 100)).filesRemoved())
                .isZero();
        expireAllBut(pinned.id());
        table.removeOrphans();
        restart();
        assertHolds(pinned, pinnedModel);
        int before = storedFiles().size();
        assertThat(expireAllBut().filesRemoved()).isPositive();
        assertThat(storedFiles()).hasSizeLessThan(before);
        assertCurrent();
    }

    @Example
    public void steadyUpdatesLeaveFewFiles() throws IOException {
        fill(2_000);
        List<Integer> stored = new ArrayList<>();
        for (int turn = 0; turn < 80; turn++) {
            int residue = turn;
            update(IntStream.range(0, 2_000).filter(id -> id % 97 == residue));
            table.planCompaction().ifPresent(LakeFixture::complete);
            expireAllBut();
            assertThat(warm().dataFiles() + warm().deleteFiles()).isLessThanOrEqualTo(60);
            stored.add(storedFiles().size());
        }
        assertThat(Collections.max(stored.subList(40, 80)))
                .isLessThanOrEqualTo(Collections.max(stored.subList(0, 40)) * 3 / 2);
        assertCurrent();
    }

    @Example
    public void rowsMoveBetweenPartitions() throws IOException {
        useLayout(new Partitioning(Partitioning.Transform.DAY, "day"), null);
        fill(90);
        assertThat(warm().dataFiles()).isGreaterThanOrEqualTo(3);
        commit(model.with(
                List.of(new Object[] {1, null, "nowhen"}, new Object[] {2, Integer.MAX_VALUE, "never"}, new Object[] {
                    3, -5, "moved"
                }),
                TableModel.simpleRows(IntStream.of(4), "")));
        assertCurrent();
        restart();
        update(IntStream.of(1));
        complete(table.planCold());
        assertCurrent();
    }

    @Example
    public void coldFilesGoToTheColdLocationAndPurgeDeletesBothFolders() throws IOException {
        useLayout(null, root + "/archive");
        fill(100);
        update(IntStream.range(90, 120));
        complete(table.planCold());
        assertThat(lake.scan(target, table.state().cold()).files())
                .isNotEmpty()
                .allMatch(file -> file.location().startsWith(warehouse.coldFolder(target) + "/"));
        update(IntStream.of(5));
        table.removeOrphans();
        assertCurrent();
        lake.purge(target);
        lake.purge(target);
        assertThat(storedFiles()).isEmpty();
    }
}
