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
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Iceberg tables in one warehouse. Its caches are shared by all of them, and by writers and readers. */
public final class IcebergLake implements Lake {
    private static final int CACHED_SNAPSHOTS = 4_096;

    private record SnapshotId(long lakeId, long snapshotId) {}

    private final Warehouse warehouse;
    private final IcebergLimits limits;
    private final StoreFileIO io;
    private final Manifests manifests;
    private final DeleteFiles deletes;
    private final KeyIndex keys;
    private final Cache<SnapshotId, Snapshot> snapshots = Caffeine.newBuilder()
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
                snapshot -> snapshots.put(new SnapshotId(target.id(), snapshot.snapshotId()), snapshot));
    }

    @Override
    public void purge(LakeTarget target) {
        warehouse.deleteFolders(target);
    }

    @Override
    public LakeScan scan(LakeTarget target, LakeSnapshot snapshot) {
        List<LakeScan.DataFile> files = manifests.liveFiles(find(target, snapshot.id())).stream()
                .map(file -> new LakeScan.DataFile(
                        file.location(),
                        file.data().recordCount(),
                        file.data().fileSizeInBytes(),
                        deletes.deletedRows(file)))
                .toList();
        return new LakeScan(IcebergSchemas.fileColumns(snapshot.schema()), files);
    }

    @Override
    public void read(LakeTarget target, LakeSnapshot snapshot, ObjLongConsumer<@Nullable Object[]> rows) {
        Snapshot found = find(target, snapshot.id());
        TableMetadata metadata = requireNonNull(new PointerOperations(warehouse, target).current());
        TableShape shape = new TableShape(
                snapshot.schema(),
                requireNonNull(metadata.schemasById().get(found.schemaId())),
                PartitionSpec.unpartitioned());
        List<Integer> columns =
                IntStream.range(0, shape.fileSchema().columns().size()).boxed().toList();
        for (LiveFile file : manifests.liveFiles(found)) {
            RoaringBitmap deleted = deletes.deletedRows(file);
            try (ParquetRows stored = new ParquetRows(io, file.data(), shape.fileSchema())) {
                int position = 0;
                for (StructLike next = stored.next(); next != null; next = stored.next()) {
                    if (!deleted.contains(position++)) {
                        @Nullable Object[] row = shape.toRow(next, columns);
                        rows.accept(TimedRows.values(row), TimedRows.timeMicros(row));
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Snapshot find(LakeTarget target, long snapshotId) {
        SnapshotId id = new SnapshotId(target.id(), snapshotId);
        Snapshot snapshot = snapshots.getIfPresent(id);
        if (snapshot == null) {
            TableMetadata metadata = new PointerOperations(warehouse, target).current();
            snapshot = metadata == null ? null : metadata.snapshot(snapshotId);
            if (snapshot == null) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "Snapshot " + snapshotId + " of the lake table in " + warehouse.folder(target) + " has expired",
                        "Run the query again.");
            }
            snapshots.put(id, snapshot);
        }
        return snapshot;
    }
}
