package io.streamhouse.storage.lake.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.FaultyFileStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.lake.Warehouse;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.lifecycle.BeforeTry;

class KeyIndexTest extends IcebergFixture {
    /** Enough for a key file that is read by the block. */
    private static final int ROWS = 30_000;

    @BeforeTry
    void useRealSizes() {
        limits = IcebergLimits.DEFAULT;
        restart();
    }

    @Example
    void aCommitReadsOnlyKeyFilesAndARestartNoLargeDataFile() throws IOException {
        fill(ROWS);
        String data = lake.scan(target, warm()).files().get(0).location();
        update(IntStream.of(1, 20_000));
        update(IntStream.of(1, 2, 29_999));
        lake.scan(target, warm());
        assertThat(files.takeOpened()).containsOnly(KeyIndex.keyFileOf(data));
        restart();
        update(IntStream.of(2, 3, 15_000));
        assertThat(files.takeOpened()).doesNotContain(data);
        assertCurrent();
    }

    @Example
    void aReaderElsewhereReadsOnlyWhatIsNew() {
        Lake reader = createLake(warehouse);
        fill(100);
        update(IntStream.of(1));
        reader.scan(target, warm());
        update(IntStream.of(200));
        files.takeOpened();
        reader.scan(target, warm());
        assertThat(Set.copyOf(files.takeOpened())).hasSize(3).allMatch(file -> file.contains("/metadata/"));
        reader.scan(target, warm());
        assertThat(files.takeOpened()).isEmpty();
    }

    @Example
    void aLostOrDamagedKeyFileIsRebuilt() throws IOException {
        fill(ROWS);
        Path keyFile = stored(".keys").get(0);
        byte[] sound = Files.readAllBytes(keyFile);
        byte[] flipped = sound.clone();
        flipped[sound.length / 2] ^= 1;
        int turn = 0;
        for (boolean restarted : List.of(true, false)) {
            for (byte[] damaged : Arrays.asList(null, flipped, Arrays.copyOf(sound, 100))) {
                Files.delete(keyFile);
                if (damaged != null) {
                    Files.write(keyFile, damaged);
                }
                if (restarted) {
                    restart();
                }
                int residue = turn++;
                update(IntStream.range(0, ROWS).filter(id -> id % 100 == residue));
                assertThat(keyFile).hasBinaryContent(sound);
                assertThat(table.takeSideCosts())
                        .extracting(MaintenanceCost::task)
                        .containsExactly(MaintenanceCost.Task.KEY_INDEX);
            }
        }
        assertCurrent();
    }

    @Example
    void aRemoteKeyFileIsFetchedOnceAndItsCopyGoesWithIt() throws IOException {
        warehouse = new Warehouse(
                files, FaultyFileStore.REMOTE + warehouse.root(), warehouse.pointers(), warehouse.scratch());
        restart();
        fill(ROWS);
        update(IntStream.of(1, 20_000));
        update(IntStream.of(5, 25_000));
        assertThat(files.takeOpened()).hasSize(1);
        assertCurrent();
        fill(1);
        expireAllBut();
        assertThat(warehouse.scratch().resolve("key-files")).isEmptyDirectory();
    }

    @Example
    void aKeyWronglySaidToBeNewDoesNotDoubleItsRow() throws IOException {
        fill(10);
        Object[] row = {3, 1, "again"};
        TableModel next = model.with(List.<Object[]>of(row), List.of());
        table.commit(
                model.cut(),
                next.cut(),
                model.schema(),
                List.of(RowChange.put(model.schema(), row, TableModel.timeOf(Key.of(model.schema(), row))))
                        .iterator());
        assertHolds(warm(), next);
    }
}
