package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeScan;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Warehouse;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Iceberg tables in one warehouse. Its caches are shared by all of them, and by writers and readers. */
public final class IcebergLake implements Lake {
    private static final int CACHED_SNAPSHOTS = 4_096;

    private record SnapshotId(long lakeId, long snapshotId) {}

    /** A snapshot, its schema, and the id of the first one that had that schema. */
    private record Found(Snapshot snapshot, Schema schema, long schemaSince) {
        Found(TableMetadata metadata, Snapshot snapshot) {
            this(
                    snapshot,
                    requireNonNull(metadata.schemasById().get(snapshot.schemaId())),
                    SnapshotSummaries.schemaSince(metadata, snapshot));
        }
    }

    private final Warehouse warehouse;
    private final IcebergLimits limits;
    private final StoreFileIO io;
    private final Manifests manifests;
    private final DeleteFiles deletes;
    private final KeyIndex keys;
    private final Cache<SnapshotId, Found> snapshots = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(CACHED_SNAPSHOTS)
            .build();

    public IcebergLake(Warehouse warehouse) {
        this(warehouse, IcebergLimits.DEFAULT);
    }

    IcebergLake(Warehouse warehouse, IcebergLimits limits) {
        this.warehouse = warehouse;
        this.limits = limits;
        this.io = new StoreFileIO(warehouse.files());
        this.manifests = new Manifests(io);
        this.deletes = new DeleteFiles(warehouse.files());
        this.keys = new KeyIndex(warehouse, limits);
    }

    @Override
    public LakeTable open(LakeTarget target) {
        return new IcebergTable(
                new TableFiles(warehouse, target, limits, io, manifests, deletes, keys),
                metadata -> snapshots.put(
                        new SnapshotId(target.id(), metadata.currentSnapshot().snapshotId()),
                        new Found(metadata, metadata.currentSnapshot())));
    }

    @Override
    public void purge(LakeTarget target) {
        warehouse.deleteFolders(target);
        warehouse.folders(target).forEach(keys::forgetFolder);
    }

    @Override
    public LakeScan scan(LakeTarget target, LakeSnapshot snapshot) {
        Found found = find(target, snapshot.id());
        List<LakeScan.DataFile> files = manifests.liveFiles(found.snapshot()).stream()
                .map(file -> new LakeScan.DataFile(
                        file.location(),
                        file.data().recordCount(),
                        file.data().fileSizeInBytes(),
                        deletes.deletedRows(file)))
                .toList();
        List<Integer> fieldIds = manifests.hasFileBefore(found.snapshot(), found.schemaSince())
                ? found.schema().columns().stream()
                        .map(Types.NestedField::fieldId)
                        .toList()
                : null;
        return new LakeScan(IcebergSchemas.fileColumns(snapshot.schema()), files, fieldIds);
    }

    @Override
    public void read(LakeTarget target, LakeSnapshot snapshot, ObjLongConsumer<@Nullable Object[]> rows) {
        Found found = find(target, snapshot.id());
        TableShape shape = new TableShape(snapshot.schema(), found.schema(), PartitionSpec.unpartitioned());
        ParquetRows.readLive(io, deletes, manifests.liveFiles(found.snapshot()), shape, rows);
    }

    private Found find(LakeTarget target, long snapshotId) {
        SnapshotId id = new SnapshotId(target.id(), snapshotId);
        Found found = snapshots.getIfPresent(id);
        if (found == null) {
            TableMetadata metadata = new PointerOperations(warehouse, target).current();
            Snapshot snapshot = metadata == null ? null : metadata.snapshot(snapshotId);
            if (metadata == null || snapshot == null) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "Snapshot " + snapshotId + " of the lake table in " + warehouse.folder(target) + " has expired",
                        "Run the query again.");
            }
            found = new Found(metadata, snapshot);
            snapshots.put(id, found);
        }
        return found;
    }
}
