package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.Retention;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Deletes the snapshots and files that an Iceberg table no longer needs. */
final class Upkeep {
    /** The rest wait for the next run. */
    private static final int MAX_ORPHANS = 100_000;

    private static final String SWEPT_PROPERTY = "streamhouse.orphans-removed";

    private final TableFiles table;
    private final PointerOperations operations;
    private final long start = System.nanoTime();

    Upkeep(TableFiles table, PointerOperations operations) {
        this.table = table;
        this.operations = operations;
    }

    MaintenanceCost expire(Retention retention) {
        TableMetadata metadata = operations.current();
        Set<Long> expired = metadata == null ? Set.of() : expired(metadata, retention);
        if (metadata == null || expired.isEmpty()) {
            return new MaintenanceCost(MaintenanceCost.Task.EXPIRY, 0, 0, 0, 0, 0);
        }
        // History is a line and a file never comes back, so only the kept neighbours can share a file with the expired.
        List<Snapshot> snapshots = metadata.snapshots();
        List<Snapshot> gone = new ArrayList<>();
        List<Snapshot> neighbours = new ArrayList<>();
        for (int index = 0; index < snapshots.size(); index++) {
            List<Snapshot> around = snapshots.subList(Math.max(0, index - 1), Math.min(snapshots.size(), index + 2));
            if (expired.contains(snapshots.get(index).snapshotId())) {
                gone.add(snapshots.get(index));
            } else if (around.stream().anyMatch(each -> expired.contains(each.snapshotId()))) {
                neighbours.add(snapshots.get(index));
            }
        }
        Map<String, Runnable> garbage = filesOf(gone);
        garbage.keySet().removeAll(filesOf(neighbours).keySet());
        try (Staging staging = new Staging(table.io())) {
            operations.commit(metadata, without(metadata, expired), staging);
            garbage.forEach((location, forget) -> {
                forget.run();
                table.io().deleteFile(location);
            });
            return staging.cost(MaintenanceCost.Task.EXPIRY, garbage.size(), System.nanoTime() - start);
        }
    }

    /**
     * Needs no clock. Between listing and deleting it commits: any other handle that could have written a listed file
     * was opened before that commit, so it can never commit again, and nothing will ever name the file.
     */
    MaintenanceCost removeOrphans(Predicate<String> inFlight) {
        TableMetadata metadata = operations.current();
        Set<String> orphans = metadata == null ? Set.of() : orphans(metadata, inFlight);
        try (Staging staging = new Staging(table.io())) {
            if (metadata != null && !orphans.isEmpty()) {
                long total = metadata.propertyAsLong(SWEPT_PROPERTY, 0) + orphans.size();
                TableMetadata next = TableMetadata.buildFrom(metadata)
                        .setProperties(Map.of(SWEPT_PROPERTY, Long.toString(total)))
                        .build();
                operations.commit(metadata, next, staging);
                orphans.forEach(table.io()::deleteFile);
            }
            return staging.cost(MaintenanceCost.Task.ORPHANS, orphans.size(), System.nanoTime() - start);
        }
    }

    private Set<String> orphans(TableMetadata metadata, Predicate<String> inFlight) {
        Set<String> needed = new HashSet<>(filesOf(metadata.snapshots()).keySet());
        needed.add(metadata.metadataFileLocation());
        metadata.previousFiles().forEach(previous -> needed.add(previous.file()));
        // By name, which is unique: a needed file must not be lost to another spelling of its folder.
        Set<String> neededNames = needed.stream().map(Upkeep::name).collect(Collectors.toSet());
        Set<String> orphans = new HashSet<>();
        try {
            for (String folder : new TreeSet<>(
                    List.of(table.dataFolder(false), table.dataFolder(true), operations.folder() + "/metadata"))) {
                table.warehouse().files().list(folder, file -> {
                    if (orphans.size() < MAX_ORPHANS
                            && !neededNames.contains(name(file.location()))
                            && !inFlight.test(folder + "/" + name(file.location()))) {
                        orphans.add(file.location());
                    }
                });
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return orphans;
    }

    private static String name(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    private static Set<Long> expired(TableMetadata metadata, Retention retention) {
        List<Snapshot> snapshots = metadata.snapshots();
        Set<Long> expired = new HashSet<>();
        for (int index = 0; index < snapshots.size() - 1; index++) {
            if (snapshots.size() - index > retention.maxSnapshots()
                    || snapshots.get(index + 1).timestampMillis()
                            < retention.replacedAfter().toEpochMilli()) {
                expired.add(snapshots.get(index).snapshotId());
            }
        }
        expired.removeAll(retention.pinned());
        metadata.refs().values().forEach(ref -> expired.remove(ref.snapshotId()));
        return expired;
    }

    /** Also without the schemas and partition specs that only these snapshots had. */
    private TableMetadata without(TableMetadata metadata, Set<Long> expired) {
        Set<Integer> schemas = new HashSet<>(metadata.schemasById().keySet());
        Set<Integer> specs = new HashSet<>(metadata.specsById().keySet());
        specs.remove(metadata.defaultSpecId());
        Set<String> properties = metadata.properties().keySet().stream()
                .filter(name -> name.startsWith(SnapshotSummaries.SCHEMA_PROPERTY_PREFIX))
                .collect(Collectors.toCollection(HashSet::new));
        for (Snapshot kept : metadata.snapshots()) {
            if (!expired.contains(kept.snapshotId())) {
                schemas.remove(kept.schemaId());
                properties.remove(
                        SnapshotSummaries.SCHEMA_PROPERTY_PREFIX + SnapshotSummaries.schemaSince(metadata, kept));
                if (!specs.isEmpty()) {
                    table.manifests().of(kept).forEach(manifest -> specs.remove(manifest.partitionSpecId()));
                }
            }
        }
        TableMetadata.Builder builder =
                TableMetadata.buildFrom(metadata).removeSnapshots(expired).removeProperties(properties);
        new MetadataUpdate.RemoveSchemas(schemas).applyTo(builder);
        new MetadataUpdate.RemovePartitionSpecs(specs).applyTo(builder);
        return builder.build();
    }

    /** Every file that the snapshots need, each with what drops it from memory. */
    private Map<String, Runnable> filesOf(List<Snapshot> snapshots) {
        Map<String, Runnable> files = new HashMap<>();
        Manifests manifests = table.manifests();
        for (Snapshot snapshot : snapshots) {
            files.put(snapshot.manifestListLocation(), () -> manifests.forget(snapshot.manifestListLocation()));
            for (ManifestFile manifest : manifests.of(snapshot)) {
                if (files.put(manifest.path(), () -> manifests.forget(manifest.path())) == null) {
                    manifests.entries(manifest).forEach(entry -> add(entry, files));
                }
            }
        }
        return files;
    }

    private void add(Manifests.Entry entry, Map<String, Runnable> files) {
        if (entry.file().content() != FileContent.DATA) {
            files.put(entry.file().location(), () -> table.deletes().forget((DeleteFile) entry.file()));
            return;
        }
        DataFile data = (DataFile) entry.file();
        Runnable forget = () -> table.keys().forget(data.location());
        files.put(data.location(), forget);
        if (table.keys().hasKeyFile(data.partition().size() > 0, data.recordCount())) {
            files.put(KeyIndex.keyFileOf(data.location()), forget);
        }
    }
}
