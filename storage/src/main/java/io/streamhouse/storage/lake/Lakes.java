package io.streamhouse.storage.lake;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.tiering.LakePointers;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.iceberg.IcebergLake;
import io.streamhouse.storage.lake.paimon.PaimonLake;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Every lake format behind one door: each call goes to the format of its target. */
public final class Lakes implements Lake {
    private final Warehouse warehouse;
    private final Map<LakeFormat, Lake> formats = new ConcurrentHashMap<>();

    /** See {@link Warehouse} for the arguments. */
    public Lakes(FileStore files, String warehouse, LakePointers pointers, Path scratch) {
        this.warehouse = new Warehouse(files, warehouse, pointers, scratch);
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    @Override
    public LakeTable open(LakeTarget target) {
        return lakeOf(target).open(target);
    }

    @Override
    public void purge(LakeTarget target) {
        lakeOf(target).purge(target);
    }

    @Override
    public LakeScan scan(LakeTarget target, LakeSnapshot snapshot) {
        return lakeOf(target).scan(target, snapshot);
    }

    @Override
    public void read(LakeTarget target, LakeSnapshot snapshot, ObjLongConsumer<@Nullable Object[]> rows) {
        lakeOf(target).read(target, snapshot, rows);
    }

    private Lake lakeOf(LakeTarget target) {
        return formats.computeIfAbsent(target.layout().format(), this::create);
    }

    private Lake create(LakeFormat format) {
        return switch (format) {
            case ICEBERG -> new IcebergLake(warehouse);
            case PAIMON -> new PaimonLake(warehouse);
        };
    }
}
