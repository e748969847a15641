package io.streamhouse.storage.lake.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.tiering.LakePointers;
import io.streamhouse.storage.lake.CommitFailedException;
import io.streamhouse.storage.lake.CommitUnknownException;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An Iceberg table whose current metadata file is named by a {@link LakePointers} pointer. For one thread. */
final class PointerOperations implements TableOperations {
    private static final Logger LOG = LoggerFactory.getLogger(PointerOperations.class);

    private final LakePointers pointers;
    private final long lakeId;
    private final String folder;
    private final StoreFileIO io;
    private @Nullable TableMetadata current;

    PointerOperations(Warehouse warehouse, LakeTarget target) {
        this.pointers = warehouse.pointers();
        this.lakeId = target.id();
        this.folder = warehouse.folder(target);
        this.io = new StoreFileIO(warehouse.files());
        refresh();
    }

    @Override
    public @Nullable TableMetadata current() {
        return current;
    }

    @Override
    public @Nullable TableMetadata refresh() {
        String location = pointers.pointer(lakeId);
        try {
            current = read(location);
        } catch (NotFoundException e) {
            // The writer may have moved on so far since the pointer was read that this file has been retired.
            current = read(pointers.pointer(lakeId));
        }
        return current;
    }

    private @Nullable TableMetadata read(@Nullable String location) {
        return location == null ? null : SnapshotSummaries.checkVersion(TableMetadataParser.read(io, location));
    }

    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
        try (Staging staging = new Staging(io)) {
            commit(base, next, staging);
        }
    }

    /** Commits metadata that names the staged files. */
    void commit(@Nullable TableMetadata base, TableMetadata next, Staging staging) {
        String expected = base == null ? null : base.metadataFileLocation();
        String location = metadataFileLocation(
                String.format(Locale.ROOT, "%05d-%s.metadata.json", versionAfter(expected), UUID.randomUUID()));
        try (OutputStream out = staging.create(location).create()) {
            out.write(TableMetadataParser.toJson(next).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        staging.keep();
        boolean swapped;
        try {
            // A request that was sent twice is refused the second time, although it took effect.
            swapped = pointers.swapPointer(lakeId, expected, location) || location.equals(pointers.pointer(lakeId));
        } catch (RuntimeException e) {
            throw new CommitUnknownException("The catalog did not say whether it took the commit to " + folder, e);
        }
        if (!swapped) {
            deleteOrLeave(location);
            throw new CommitFailedException("Another writer has changed or retired the lake table in " + folder);
        }
        current = TableMetadata.buildFrom(next)
                .withMetadataLocation(location)
                .discardChanges()
                .build();
        if (base != null) {
            base.previousFiles().stream()
                    .filter(previous -> !next.previousFiles().contains(previous))
                    .forEach(previous -> deleteOrLeave(previous.file()));
        }
    }

    private void deleteOrLeave(String location) {
        try {
            io.deleteFile(location);
        } catch (RuntimeException e) {
            LOG.debug("Left {} to orphan removal", location, e);
        }
    }

    private static long versionAfter(@Nullable String location) {
        if (location == null) {
            return 0;
        }
        String name = location.substring(location.lastIndexOf('/') + 1);
        return Long.parseLong(name.substring(0, name.indexOf('-'))) + 1;
    }

    @Override
    public StoreFileIO io() {
        return io;
    }

    String folder() {
        return folder;
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return folder + "/metadata/" + fileName;
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(folder, Map.of());
    }
}
