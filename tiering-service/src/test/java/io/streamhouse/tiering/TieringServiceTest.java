package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.row.Key;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TieringServiceTest extends TieringFixture {
    @Test
    void aNewTableOrGenerationReachesBothTiersAtOnceEvenIfEmpty() {
        Replica table = new Replica(1, 0);
        table.publish(null);
        start(TieringSettings.DEFAULT);
        table.await(Tier.COLD);
        table.copy(300);
        table.publish(null);
        table.await(Tier.COLD);
        table.assertEqualToSource(Tier.WARM);
        table.assertEqualToSource(Tier.COLD);
    }

    @Test
    void changesWaitUntilTheirSlaNeedsThem() {
        Replica table = new Replica(1, 10);
        start(TieringSettings.DEFAULT);
        table.sync(Tier.COLD);
        table.update(IntStream.of(3)).publish(null);
        catalog.awaitRounds();
        assertThat(table.isFresh(Tier.WARM)).isFalse();

        table.slas = new Slas(RELAXED.hot(), Duration.ofMillis(200), RELAXED.cold());
        table.publish(null, 150, 150);
        table.await(Tier.WARM);
        catalog.awaitRounds();
        assertThat(table.isFresh(Tier.COLD)).isFalse();

        table.slas = new Slas(RELAXED.hot(), Duration.ofMillis(200), Duration.ofMillis(400));
        table.publish(null, 0, 300);
        table.await(Tier.COLD);
        table.assertEqualToSource(Tier.COLD);
    }

    @Test
    void neitherAnUnchangedTableNorStaleWorkIsCommitted() {
        Replica table = new Replica(1, 10);
        TieringWork.Item oldGeneration = table.publish(Tier.COLD);
        table.copy(20);
        TieringWork.Item oldCut = table.publish(Tier.COLD);
        table.update(IntStream.of(1)).publish(Tier.COLD);
        start(TieringSettings.DEFAULT);
        table.await(Tier.COLD);
        List<LakeState> reports = catalog.reports(1);

        table.publish(Tier.COLD, Integer.MAX_VALUE, Integer.MAX_VALUE);
        catalog.awaitRounds();
        for (TieringWork.Item stale : List.of(oldCut, oldGeneration)) {
            catalog.publish(stale);
            catalog.awaitRounds();
        }
        assertThat(catalog.reports(1)).isEqualTo(reports);
        assertThat(catalog.failure(1)).isNull();
    }

    @Test
    void eachSubtaskTakesOnlyItsOwnTables() {
        Replica even = new Replica(2, 5);
        Replica odd = new Replica(3, 5);
        even.publish(null);
        start(TieringSettings.DEFAULT, 1, 2);
        odd.sync(Tier.COLD);
        assertThat(even.storedFiles()).isEmpty();
        start(TieringSettings.DEFAULT, 0, 2);
        even.await(Tier.WARM);
    }

    @Test
    void hugeTablesLeaveAWriterForTheSmallOnes() {
        List<Replica> huge = List.of(new Replica(10, 0), new Replica(11, 0), new Replica(12, 0));
        for (Replica table : huge) {
            table.update(IntStream.range(0, 50_100).map(id -> id % 10)).publish(null);
        }
        Gate gate = new Gate(location -> location.contains("/table-1"));
        start(TieringSettings.DEFAULT);
        gate.awaitHolding(2);
        Replica small = new Replica(2, 5);
        small.sync(Tier.WARM);
        small.update(IntStream.of(1)).sync(Tier.COLD);
        gate.open();
        huge.forEach(table -> table.await(Tier.WARM));
    }

    @Test
    void commitsGoOnWhileACompactionRuns() {
        Replica table = new Replica(1, 500);
        start(EAGER);
        table.sync(Tier.COLD);
        Gate gate = new Gate(location -> Thread.currentThread().getName().endsWith("compactions"));
        table.update(IntStream.range(0, 100)).publish(Tier.COLD);
        gate.awaitHolding(1);
        for (int turn = 0; turn < 4; turn++) {
            table.update(IntStream.range(turn * 60, turn * 60 + 90)).sync(Tier.WARM);
        }
        gate.open();
        table.await(Tier.COLD);
        table.assertEqualToSource(Tier.COLD);
    }

    @Test
    void backToBackCommitsLeaveFewFilesAndAnAccount() {
        Replica table = new Replica(1, 20_000);
        start(new TieringSettings(3, 1 << 20, 0.5, Duration.ofHours(1), 10, Duration.ofHours(1)));
        for (int turn = 0; turn < 80; turn++) {
            int residue = turn;
            table.update(IntStream.range(0, 20_000).filter(id -> id % 97 == residue))
                    .sync(Tier.WARM);
        }
        catalog.await("small files are merged", () -> table.snapshot(Tier.WARM).dataFiles() <= 12);
        table.assertEqualToSource(Tier.WARM);
        catalog.await(
                "every commit is accounted for",
                () -> catalog.cost(MaintenanceCost.Task.COMMIT).runs() == 80);
        assertThat(catalog.cost(MaintenanceCost.Task.COMPACTION).bytesWritten()).isPositive();
        assertThat(catalog.cost(MaintenanceCost.Task.EXPIRY).filesRemoved()).isPositive();
        assertThat(table.storedFiles())
                .filteredOn(file -> file.contains("/snap-"))
                .hasSizeLessThan(40);
    }

    @Test
    void aSnapshotStaysAsLongAsAQueryReadsIt() {
        Replica table = new Replica(1, 100);
        start(EAGER);
        table.sync(Tier.COLD);
        LakeSnapshot read = table.pin(Tier.WARM);
        Map<Key, Object[]> rows = table.source.rows();
        String file = lakes().scan(table.target, read).files().get(0).location();
        for (int turn = 0; turn < 3; turn++) {
            table.update(IntStream.range(0, 100)).sync(Tier.COLD);
        }
        catalog.await(
                "the snapshots between have expired",
                () -> table.storedFiles().stream()
                                .filter(each -> each.contains("/snap-"))
                                .count()
                        == 2);
        table.assertHolds(read, rows);
        catalog.pin(1);
        catalog.await("its file is deleted", () -> !table.storedFiles().contains(file));
    }

    @Test
    void nothingIsCommittedWhilePaused() {
        Replica table = new Replica(1, 10);
        start(TieringSettings.DEFAULT);
        table.sync(Tier.COLD);
        catalog.setPaused(true);
        table.update(IntStream.of(1)).publish(Tier.WARM);
        catalog.awaitRounds();
        assertThat(table.isFresh(Tier.WARM)).isFalse();
        catalog.setPaused(false);
        table.await(Tier.WARM);
        table.assertEqualToSource(Tier.WARM);
    }

    @Test
    void aRetiredTableIsPurgedAfterItsWriterHasLetGo() {
        Replica table = new Replica(1, 10);
        start(TieringSettings.DEFAULT);
        table.sync(Tier.COLD);
        Gate gate = new Gate(location -> true);
        table.update(IntStream.of(1)).publish(Tier.WARM);
        gate.awaitHolding(1);
        catalog.retire(table.target);
        catalog.awaitRounds();
        assertThat(catalog.isPurged(1)).isFalse();
        gate.open();
        catalog.await("the table is purged", () -> catalog.isPurged(1));
        assertThat(table.storedFiles()).isEmpty();
    }

    @Test
    void anInterruptEndsItInTheMiddleOfACommit() throws InterruptedException {
        Replica table = new Replica(1, 10);
        Gate gate = new Gate(location -> location.endsWith(".metadata.json"));
        table.publish(null);
        Thread service = start(TieringSettings.DEFAULT);
        gate.awaitHolding(1);
        service.interrupt();
        service.join();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("tiering-"));
        assertThat(catalog.failure(1)).isNull();
        gate.open();
        start(TieringSettings.DEFAULT);
        table.await(Tier.WARM);
        table.assertEqualToSource(Tier.WARM);
    }

    @Test
    void badSettingsAreRefused() {
        assertThatThrownBy(() -> new TieringSettings(1, 1, 1, Duration.ZERO, 1, Duration.ofHours(1)))
                .isInstanceOf(StreamhouseException.class)
                .hasMessageContaining("writers");
    }
}
