package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.storage.lake.FaultyFileStore;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeFixture;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** An Iceberg table of format version 2, with tiny files. */
abstract class IcebergFixture extends LakeFixture {
    IcebergLimits limits = IcebergTables.TINY;
    boolean deletionVectors;

    @Override
    protected Lake createLake(Warehouse warehouse) {
        return new IcebergLake(warehouse, limits);
    }

    @Override
    protected LakeLayout layout(Partitioning partitioning, String coldLocation) {
        return new LakeLayout(LakeFormat.ICEBERG, deletionVectors, partitioning, coldLocation);
    }

    @Override
    protected List<Object[]> readWithOwnReader(LakeSnapshot snapshot) throws IOException {
        return IcebergTables.read(warehouse, target, snapshot);
    }

    List<Path> stored(String suffix) throws IOException {
        return storedFiles().stream()
                .map(file -> Path.of(FaultyFileStore.path(file.location())))
                .filter(file -> file.toString().endsWith(suffix))
                .toList();
    }
}
