package io.streamhouse.storage.lake.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.CommitFailedException;
import io.streamhouse.storage.lake.Compaction;
import io.streamhouse.storage.lake.FaultyFileStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeFixture;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.MemoryPointers;
import io.streamhouse.storage.lake.Retention;
import io.streamhouse.storage.lake.SampleValues;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import org.apache.paimon.table.FileStoreTable;

/** What a Paimon table costs to keep, and what it survives. */
class PaimonUpkeepTest extends PaimonFixture {
    @Example
    void afterARestartACommitReadsNoLargeDataFile() {
        fill(3_000);
        restart();
        files.takeOpened();
        update(IntStream.of(5, 2_500));
        assertThat(files.takeOpened())
                .noneMatch(file -> file.endsWith(".parquet"))
                .filteredOn(file -> file.endsWith(".keys"))
                .hasSize(2);
    }

    @Example
    void lostAndDamagedKeyFilesAreMadeAgain() throws IOException {
        fill(3_000);
        List<String> keyFiles = storedNames(".keys");
        files.delete(keyFiles.get(0));
        files.replace(keyFiles.get(1), new byte[100]);
        restart();
        update(IntStream.range(0, 3_000).filter(id -> id % 10 == 0));
        assertThat(table.takeSideCosts())
                .anyMatch(cost -> cost.task() == MaintenanceCost.Task.KEY_INDEX && cost.filesWritten() == 2);
        assertCurrent();
    }

    @Example
    void compactionKeepsEveryTypeAcrossPagesAndRowGroups() throws IOException {
        lake = new PaimonLake(warehouse);
        table = lake.open(target);
        Map<String, List<Object>> samples = SampleValues.byType();
        List<String> columns = new ArrayList<>(List.of("id INTEGER", "noise BLOB[]"));
        samples.keySet()
                .forEach(
                        type -> columns.addAll(List.of("one " + type + " " + type, "all " + type + " " + type + "[]")));
        Random random = new Random(11);
        Function<List<Object>, Object> any =
                values -> random.nextInt(5) == 0 ? null : values.get(random.nextInt(Math.min(5, values.size())));
        List<Object[]> rows = new ArrayList<>();
        for (int id = 0; id < 1_500; id++) {
            byte[] noise = new byte[8_000];
            random.nextBytes(noise);
            List<Object> row = new ArrayList<>(List.of(id, Arrays.asList(null, noise)));
            for (List<Object> values : samples.values()) {
                row.add(any.apply(values));
                row.add(
                        random.nextInt(5) == 0
                                ? null
                                : Stream.generate(() -> any.apply(values))
                                        .limit(random.nextInt(4))
                                        .toList());
            }
            rows.add(row.toArray());
        }
        startGeneration(TableModel.schema(List.of(0), columns.toArray(String[]::new)), rows);
        commit(model.with(List.of(), rows.subList(200, 300)));
        assertThat(complete(table.planCold()).bytesWritten()).isGreaterThan(10L << 20);
        assertCurrent();
    }

    @Example
    void aReaderReadsOnlyWhatIsNew() {
        fill(1_000);
        Lake reader = createLake(warehouse);
        for (int id = 0; id < 5; id++) {
            update(IntStream.of(id));
            files.takeOpened();
            reader.scan(target, warm());
        }
        // The snapshot, its two lists, one manifest, the index manifest and the deletion vectors.
        assertThat(files.takeOpened()).hasSize(6);
        reader.scan(target, warm());
        assertThat(files.takeOpened()).isEmpty();
    }

    @Example
    void aDamagedDeletionVectorIsRefused() throws IOException {
        fill(100);
        delete(IntStream.of(3));
        Path vectors = Path.of(storedNames("/index/").get(0));
        byte[] bytes = Files.readAllBytes(vectors);
        bytes[bytes.length - 6] ^= 1;
        Files.write(vectors, bytes);
        assertThatThrownBy(() -> createLake(warehouse).scan(target, warm())).hasMessageEndingWith("is damaged");
    }

    @Example
    void filesAndMetadataLevelOff() throws IOException {
        fill(1_000);
        Random random = new Random(5);
        long[] mostFiles = new long[2];
        long[] mostBytes = new long[2];
        for (int turn = 0; turn < 500; turn++) {
            update(random.ints(5, 0, 1_000));
            table.planCompaction().ifPresent(LakeFixture::complete);
            table.expire(new Retention(Set.of(), Instant.EPOCH, 5));
            List<FileStore.Entry> stored = storedFiles();
            long bytes = stored.stream()
                    .filter(file -> !file.location().contains("/bucket-0/"))
                    .mapToLong(FileStore.Entry::bytes)
                    .sum();
            mostFiles[turn / 250] = Math.max(mostFiles[turn / 250], stored.size());
            mostBytes[turn / 250] = Math.max(mostBytes[turn / 250], bytes);
        }
        assertThat(mostFiles[1]).isLessThan(mostFiles[0] * 5 / 4);
        assertThat(mostBytes[1]).isLessThan(mostBytes[0] * 5 / 4);
        assertThat(table.takeSideCosts()).anyMatch(cost -> cost.task() == MaintenanceCost.Task.MANIFESTS);
        assertThat(table.removeOrphans().filesRemoved())
                .as("what expiry missed")
                .isZero();
        assertCurrent();
    }

    @Example
    void aWriterThatStalledCannotTakeTheIdOfAnExpiredSnapshot() throws IOException {
        fill(10);
        TableModel stalledAt = model;
        try (LakeTable stalled = createLake(warehouse).open(target)) {
            update(IntStream.of(1));
            update(IntStream.of(2));
            expireAllBut();
            TableModel late = stalledAt.with(TableModel.simpleRows(IntStream.of(50), "late"), List.of());
            assertThatThrownBy(() -> late.commitTo(stalled, stalledAt)).isInstanceOf(CommitFailedException.class);
        }
        assertThat(storedNames("/snapshot-")).hasSize(1);
        assertThat(table.removeOrphans().filesRemoved()).isPositive();
        assertCurrent();
    }

    @Example
    void aWriterThatStalledAfterItsSwapLeavesOtherEnginesOnTheLatestSnapshots() throws IOException {
        fill(10);
        update(IntStream.of(1));
        try (LakeTable stalled = createLake(warehouse).open(target);
                Compaction compaction = stalled.planCold()) {
            compaction.run();
            ((MemoryPointers) warehouse.pointers()).afterNextSwap(() -> {
                restart();
                update(IntStream.of(2));
                complete(table.planCold());
                update(IntStream.of(3));
                expireAllBut();
            });
            compaction.commit();
        }
        FileStoreTable outside = PaimonTables.latest(warehouse, target);
        assertThat(outside.snapshotManager().latestSnapshotId()).isEqualTo(warm().id());
        assertThat(outside.tagManager().getOrThrow(Place.COLD_TAG).id())
                .isEqualTo(table.state().cold().id());
        assertCurrent();
    }

    @Example
    void aRivalWhoseFilesWereTakenForOrphansCannotCommit() throws IOException {
        fill(100);
        update(IntStream.of(1));
        try (LakeTable rival = createLake(warehouse).open(target);
                Compaction compaction = rival.planCold()) {
            compaction.run();
            assertThat(table.removeOrphans().filesRemoved()).isPositive();
            assertThatThrownBy(compaction::commit).isInstanceOf(CommitFailedException.class);
        }
        restart();
        assertCurrent();
    }

    @Example
    void anExpiredSnapshotThatAPowerCutBringsBackExpiresAgain() throws IOException {
        fill(10);
        String first = storedNames("/snapshot-1").get(0);
        byte[] content = Files.readAllBytes(Path.of(first));
        update(IntStream.range(0, 10));
        expireAllBut();
        files.replace(first, content);
        restart();
        table.removeOrphans();
        expireAllBut();
        assertThat(storedNames("/snapshot-")).hasSize(1);
        assertCurrent();
    }

    @Example
    void aWarehouseInAnObjectStoreWorks() throws IOException {
        warehouse = new Warehouse(
                files, FaultyFileStore.REMOTE + root + "/a b%20c", warehouse.pointers(), warehouse.scratch());
        useLayout(null, FaultyFileStore.REMOTE + root + "/archive");
        fill(500);
        update(IntStream.range(400, 600));
        restart();
        complete(table.planCold());
        delete(IntStream.of(7));
        expireAllBut();
        assertThat(table.removeOrphans().filesRemoved()).isZero();
        assertCurrent();
    }
}
