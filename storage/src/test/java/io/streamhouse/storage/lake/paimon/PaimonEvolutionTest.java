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
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;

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

    @Override
    protected List<Object> keysWhere(String column, long value) throws IOException {
        FileStoreTable paimon = PaimonTables.latest(warehouse, target);
        PredicateBuilder where = new PredicateBuilder(paimon.rowType());
        return PaimonTables.read(
                        paimon.newReadBuilder().withFilter(where.equal(where.indexOf(column), value)), model.schema())
                .stream()
                .map(row -> row[0])
                .toList();
    }
}
