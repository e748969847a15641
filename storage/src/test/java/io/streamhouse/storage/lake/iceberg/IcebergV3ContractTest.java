package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;

/** Format version 3, with deletion vectors. */
class IcebergV3ContractTest extends IcebergContractTest {
    @Override
    protected LakeLayout layout(Partitioning partitioning, String coldLocation) {
        return new LakeLayout(LakeFormat.ICEBERG, true, partitioning, coldLocation);
    }
}
