package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.Compaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Merges groups of a snapshot's files. */
final class IcebergCompaction implements Compaction {
    private final IcebergTable owner;
    private final TableFiles table;
    private final TableShape shape;
    private final LakeSnapshot base;
    private final List<List<LiveFile>> groups;
    private final boolean cold;
    private final Staging staging;
    private volatile @Nullable List<FileMerge> merges;
    private volatile long runNanos;

    IcebergCompaction(
            IcebergTable owner,
            TableFiles table,
            TableShape shape,
            LakeSnapshot base,
            List<List<LiveFile>> groups,
            boolean cold) {
        this.owner = owner;
        this.table = table;
        this.shape = shape;
        this.base = base;
        this.groups = groups;
        this.cold = cold;
        this.staging = new Staging(table.io());
    }

    long baseSnapshotId() {
        return base.id();
    }

    Stream<LiveFile> inputs() {
        return groups.stream().flatMap(List::stream);
    }

    boolean isWriting(String location) {
        return staging.holds(location);
    }

    @Override
    public long inputBytes() {
        return inputs().mapToLong(file -> file.data().fileSizeInBytes()).sum();
    }

    @Override
    public void run() {
        long start = System.nanoTime();
        List<FileMerge> done = new ArrayList<>();
        try {
            for (List<LiveFile> group : groups) {
                // Rows that have reached the cold location stay there.
                boolean toCold = cold || group.stream().anyMatch(file -> table.inColdFolder(file.location()));
                long rows = group.stream().mapToLong(LiveFile::liveRows).sum();
                done.add(FileMerge.run(table, shape, group, new RollingWriter(table, shape, staging, toCold, rows)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        runNanos = System.nanoTime() - start;
        merges = done;
    }

    @Override
    public MaintenanceCost commit() {
        long start = System.nanoTime();
        List<FileMerge> done = requireNonNull(merges, "the compaction has not run, or is over");
        merges = null;
        FileChanges changes = new FileChanges();
        LakeSnapshot warm = requireNonNull(owner.state()).warm();
        if (warm.cut().generation() == base.cut().generation() && warm.schema().equals(base.schema())) {
            Map<String, LiveFile> current =
                    owner.liveFiles().stream().collect(Collectors.toMap(LiveFile::location, file -> file));
            for (FileMerge merge : done) {
                for (DataFile emptied : merge.replace(table.deletes(), current, changes)) {
                    table.io().deleteFile(emptied.location());
                    table.io().deleteFile(KeyIndex.keyFileOf(emptied.location()));
                }
            }
            owner.commitRewrite(changes, cold, staging);
        }
        return staging.cost(
                MaintenanceCost.Task.COMPACTION, changes.filesRemoved(), runNanos + System.nanoTime() - start);
    }

    @Override
    public void close() {
        merges = null;
        owner.closed(this);
        staging.close();
    }
}
