package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeEvolutionContract;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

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

    @Override
    protected List<Object> keysWhere(String column, long value) throws IOException {
        List<Object> keys = new ArrayList<>();
        try (CloseableIterable<org.apache.iceberg.data.Record> rows = IcebergGenerics.read(
                        IcebergTables.load(warehouse, target))
                .where(Expressions.equal(column, value))
                .build()) {
            rows.forEach(row -> keys.add(row.get(0)));
        }
        return keys;
    }
}
