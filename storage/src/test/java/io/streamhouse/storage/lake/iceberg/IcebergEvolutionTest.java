package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeEvolutionContract;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.util.List;

class IcebergEvolutionTest extends LakeEvolutionContract {
    @Override
    protected Lake createLake(Warehouse warehouse) {
        return new IcebergLake(warehouse, IcebergTables.TINY);
    }

    @Override
    protected LakeLayout layout(Partitioning partitioning, String coldLocation) {
        return new LakeLayout(LakeFormat.ICEBERG, false, partitioning, coldLocation);
    }

    @Override
    protected List<Object[]> readWithOwnReader(LakeSnapshot snapshot) throws IOException {
        return IcebergTables.read(warehouse, target, snapshot);
    }
}
