package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.lake.Warehouse;

/** Where one table's files go, and the lake's shared means of reading and writing them. */
record TableFiles(
        Warehouse warehouse,
        LakeTarget target,
        IcebergLimits limits,
        StoreFileIO io,
        Manifests manifests,
        DeleteFiles deletes,
        KeyIndex keys) {
    String dataFolder(boolean cold) {
        return (cold ? warehouse.coldFolder(target) : warehouse.folder(target)) + "/data";
    }

    /** Whether a data file is where compacted files belong, as all are without a cold location. */
    boolean inColdFolder(String location) {
        return location.startsWith(dataFolder(true) + "/");
    }
}
