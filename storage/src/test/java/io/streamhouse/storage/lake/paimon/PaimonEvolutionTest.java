package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeEvolutionContract;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.util.List;

class PaimonEvolutionTest extends LakeEvolutionContract {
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
}
