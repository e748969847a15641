package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeFixture;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.util.List;

/** A Paimon table with tiny sizes, read back by Paimon. */
abstract class PaimonFixture extends LakeFixture {
    @Override
    protected Lake createLake(Warehouse warehouse) {
        return new PaimonLake(warehouse, PaimonTables.TINY);
    }

    @Override
    protected LakeLayout layout(Partitioning partitioning, String coldLocation) {
        return new LakeLayout(LakeFormat.PAIMON, false, partitioning, coldLocation);
    }

    @Override
    protected List<Object[]> readWithOwnReader(LakeSnapshot snapshot) throws IOException {
        return PaimonTables.read(warehouse, target, snapshot);
    }

    List<String> storedNames(String part) throws IOException {
        return storedFiles().stream()
                .map(FileStore.Entry::location)
                .filter(location -> location.contains(part))
                .sorted()
                .toList();
    }
}
