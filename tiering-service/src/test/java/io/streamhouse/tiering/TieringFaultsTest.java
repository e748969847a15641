package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.Tier;
import io.streamhouse.storage.lake.LakeTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TieringFaultsTest extends TieringFixture {
    @Test
    void aCommitOfUnknownOutcomeHappensOnce() {
        Replica table = new Replica(1, 50);
        start(TieringSettings.DEFAULT);
        table.sync(Tier.COLD);
        // The first step loses the request, the second only the answer.
        for (int step = 0; step < 2; step++) {
            long before = table.snapshot(Tier.WARM).id();
            pointerFaults.failOnceAfter(step);
            table.update(IntStream.range(40 + step, 60)).sync(Tier.WARM);
            assertThat(pointerFaults.fired()).isEqualTo(step + 1);
            assertThat(table.snapshot(Tier.WARM).id()).isEqualTo(before + 1);
            table.assertEqualToSource(Tier.WARM);
        }
    }

    @Test
    void aFullDiskIsReportedAndLeavesNothingBehind() {
        Replica table = new Replica(1, 50);
        start(EAGER);
        table.sync(Tier.COLD);
        Gate gate = new Gate(location -> location.contains("/snap-"));
        table.update(IntStream.range(40, 60)).publish(Tier.WARM);
        gate.awaitHolding(1);
        storageFaults.failFrom(1);
        gate.open();
        catalog.await("it has failed repeatedly", () -> storageFaults.fired() > 5 && catalog.failure(1) != null);
        assertThat(catalog.failure(1)).isEqualTo("No space left on device");
        assertThat(table.isFresh(Tier.WARM)).isFalse();

        storageFaults.heal();
        table.sync(Tier.COLD);
        table.assertEqualToSource(Tier.WARM);
        assertThat(catalog.failure(1)).isNull();
        catalog.await(
                "only the one live data file is left",
                () -> table.storedFiles().stream()
                                .filter(file -> file.contains("/data/"))
                                .count()
                        == 1);
    }

    @Test
    void aFailingTableHarmsNoOther() {
        Replica broken = new Replica(1, 5);
        Replica sound = new Replica(2, 5);
        files.beforeCreate(location -> {
            if (location.contains("/table-1/")) {
                throw new UncheckedIOException(new IOException("Connection refused"));
            }
        });
        start(TieringSettings.DEFAULT);
        broken.publish(null);
        catalog.await("the failure is reported", () -> "Connection refused".equals(catalog.failure(1)));
        sound.sync(Tier.COLD);
        files.beforeCreate(location -> {});
        broken.await(Tier.WARM);
        broken.assertEqualToSource(Tier.WARM);
    }

    @Test
    void aFailingCompactionDoesNotStopCommits() {
        Replica table = new Replica(1, 50);
        start(TieringSettings.DEFAULT);
        table.sync(Tier.COLD);
        files.beforeCreate(location -> {
            if (Thread.currentThread().getName().endsWith("compactions")) {
                throw new UncheckedIOException(new IOException("Access denied"));
            }
        });
        table.update(IntStream.of(1)).publish(Tier.COLD);
        catalog.await("the failure is reported", () -> "Access denied".equals(catalog.failure(1)));
        table.update(IntStream.of(2)).sync(Tier.WARM);
        files.beforeCreate(location -> {});
        table.sync(Tier.COLD);
        table.assertEqualToSource(Tier.COLD);
    }

    @Test
    void aLostLogIsReportedAndANewCopyMendsIt() {
        Replica table = new Replica(1, 5);
        start(TieringSettings.DEFAULT);
        table.sync(Tier.WARM);
        table.update(IntStream.of(1, 2)).source.hot().expireBefore(7);
        table.publish(Tier.WARM);
        catalog.await(
                "the loss is reported",
                () -> catalog.isLogLost(table.source.generation().id()));
        table.copy(8);
        table.sync(Tier.WARM);
        table.assertEqualToSource(Tier.WARM);
    }

    @Test
    void itOutlastsTheCatalog() {
        Replica table = new Replica(1, 5);
        Gate gate = new Gate(location -> true);
        table.publish(null);
        start(TieringSettings.DEFAULT);
        gate.awaitHolding(1);
        catalog.setDown(true);
        gate.open();
        catalog.await(
                "the commit is made but cannot be reported",
                () -> catalog.pointer(1) != null && catalog.refusals() > 4);
        catalog.setDown(false);
        table.await(Tier.COLD);
        table.assertEqualToSource(Tier.COLD);
    }

    @Test
    void twoServicesOnOneTableLoseAndRepeatNothing() throws InterruptedException {
        Replica table = new Replica(1, 200);
        Gate gate = new Gate(location -> true);
        table.publish(null);
        start(EAGER);
        start(EAGER);
        gate.awaitHolding(2);
        gate.open();
        Random random = new Random(20310506);
        for (int turn = 0; turn < 25; turn++) {
            table.update(random.ints(30, 0, 300));
            table.source.delete(new Object[] {random.nextInt(300), null, null});
            table.sync(turn % 5 == 4 ? Tier.COLD : Tier.WARM);
        }
        stopServices();
        try (LakeTable lake = lakes().open(table.target)) {
            table.assertHolds(lake.state().warm(), table.source.rows());
            table.assertHolds(lake.state().cold(), table.source.rows());
        }
    }
}
