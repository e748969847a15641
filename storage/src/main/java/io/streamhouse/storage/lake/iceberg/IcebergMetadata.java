package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.lake.Warehouse;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/** An Iceberg table as another engine needs it described. */
public final class IcebergMetadata {
    private IcebergMetadata() {}

    /** The current metadata, or nothing before the table's first commit. */
    public static Optional<TableMetadata> current(Warehouse warehouse, LakeTarget target) {
        return Optional.ofNullable(new PointerOperations(warehouse, target).current())
                .filter(metadata -> metadata.currentSnapshot() != null);
    }
}
