package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.lake.Lake;
import io.streamhouse.storage.lake.LakeScan;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Paimon primary-key tables with deletion vectors, in one warehouse; see docs/paimon.md. */
public final class PaimonLake implements Lake {
    private final Warehouse warehouse;
    private final PaimonLimits limits;
    private final MetadataReader metadata;
    private final RowFinder finder;

    public PaimonLake(Warehouse warehouse) {
        this(warehouse, PaimonLimits.DEFAULT);
    }

    PaimonLake(Warehouse warehouse, PaimonLimits limits) {
        this.warehouse = warehouse;
        this.limits = limits;
        this.metadata = new MetadataReader(warehouse.files());
        this.finder = new RowFinder(warehouse, limits);
    }

    /** Finishes publishing the last commit, if its writer could not. */
    @Override
    public LakeTable open(LakeTarget target) {
        try {
            return new PaimonTable(placeOf(target));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void purge(LakeTarget target) {
        warehouse.deleteFolders(target);
        warehouse.folders(target).forEach(finder::forgetFolder);
        metadata.forgetFolder(warehouse.folder(target));
    }

    @Override
    public LakeScan scan(LakeTarget target, LakeSnapshot snapshot) {
        Place place = placeOf(target);
        try {
            Contents contents = contents(place, snapshot);
            DeletedRows deleted = new DeletedRows(place, contents);
            List<LakeScan.DataFile> files = new ArrayList<>();
            for (LiveFile file : contents.files()) {
                files.add(new LakeScan.DataFile(
                        file.location(), file.meta().rowCount(), file.meta().fileSize(), deleted.of(file)));
            }
            Shape shape = contents.shape();
            boolean mixed =
                    contents.files().stream().anyMatch(file -> file.meta().schemaId() != shape.id());
            return new LakeScan(
                    shape.columnNames(),
                    files,
                    mixed ? shape.schema().columns().stream().map(Column::id).toList() : null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void read(LakeTarget target, LakeSnapshot snapshot, ObjLongConsumer<@Nullable Object[]> rows) {
        Place place = placeOf(target);
        try {
            FileRows.readLive(place, contents(place, snapshot), rows);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Contents contents(Place place, LakeSnapshot snapshot) throws IOException {
        return metadata.contents(place, snapshot.id())
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The Paimon table in " + place.folder() + " no longer has snapshot " + snapshot.id(),
                        "Run the query again."));
    }

    private Place placeOf(LakeTarget target) {
        return new Place(
                warehouse, target, warehouse.folder(target), warehouse.coldFolder(target), limits, metadata, finder);
    }
}
