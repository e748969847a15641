package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.utils.Pair;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Collects how a snapshot's files differ from its parent's, and writes its deletion vectors and manifests. New rows go
 * straight to a readable level together with the vectors that hide the old ones, where Paimon's own writer would take
 * two snapshots, the first with rows in level 0.
 */
final class NextSnapshot {
    private static final int MAX_MANIFESTS = 16;
    /** A table of many files merges its manifests less often, as that costs more. */
    private static final int FILES_PER_EXTRA_MANIFEST = 128;

    private final Place place;
    private final Shape shape;
    private final long id;
    private final @Nullable Contents parent;
    private final @Nullable DeletedRows deletedBefore;
    private final Map<String, LiveFile> files = new LinkedHashMap<>();
    private final Map<String, RoaringBitmap> deleted = new HashMap<>();
    private final Set<BinaryRow> changedVectors = new HashSet<>();
    private int filesRemoved;

    /** Starts from the parent's files, or from none. */
    NextSnapshot(Place place, Shape shape, long id, @Nullable Contents parent) {
        this.place = place;
        this.shape = shape;
        this.id = id;
        this.parent = parent;
        this.deletedBefore = parent == null ? null : new DeletedRows(place, parent);
        parentFiles().forEach(file -> files.put(file.name(), file));
    }

    List<LiveFile> parentFiles() {
        return parent == null ? List.of() : parent.files();
    }

    /** Null once all its rows are deleted. */
    @Nullable
    LiveFile find(String name) {
        return files.get(name);
    }

    /** Not to be changed. */
    RoaringBitmap deletedRows(LiveFile file) throws IOException {
        RoaringBitmap rows = deleted.get(file.name());
        if (rows != null) {
            return rows;
        }
        return deletedBefore == null ? new RoaringBitmap() : deletedBefore.of(file);
    }

    void add(LiveFile file) {
        files.put(file.name(), file);
    }

    void remove(LiveFile file) {
        LiveFile removed = requireNonNull(files.remove(file.name()));
        filesRemoved++;
        if (removed.deletedRows() > 0) {
            changedVectors.add(file.partition());
        }
    }

    /** Adds to a file's deleted rows. */
    void delete(LiveFile file, RoaringBitmap rows) throws IOException {
        if (rows.isEmpty()) {
            return;
        }
        RoaringBitmap all = RoaringBitmap.or(deletedRows(file), rows);
        all.runOptimize();
        deleted.put(file.name(), all);
        if (all.getLongCardinality() == file.meta().rowCount()) {
            remove(file);
        } else {
            files.put(file.name(), file.withDeletedRows(all.getLongCardinality()));
            changedVectors.add(file.partition());
        }
    }

    boolean deletesRows() {
        return !deleted.isEmpty();
    }

    int filesRemoved() {
        return filesRemoved;
    }

    /** Writes all that the snapshot names. A merge of manifests is told to {@code costs} as work of its own. */
    Contents write(
            TableCut cut, Snapshot.CommitKind kind, long timeMillis, NewFiles created, Consumer<MaintenanceCost> costs)
            throws IOException {
        ManifestFormats formats = new ManifestFormats(created.io(), place, shape);
        Map<BinaryRow, List<LiveFile>> partitions = leveledPartitions();
        Map<BinaryRow, IndexFileMeta> vectors = writeVectors(partitions, created);
        String indexManifest = parent == null ? null : parent.snapshot().indexManifest();
        if (!changedVectors.isEmpty()) {
            List<IndexManifestEntry> entries = new ArrayList<>();
            vectors.forEach((partition, file) -> entries.add(new IndexManifestEntry(FileKind.ADD, partition, 0, file)));
            indexManifest = entries.isEmpty() ? null : formats.indexManifests().writeWithoutRolling(entries);
        }
        List<ManifestFileMeta> base = baseManifests(costs);
        List<ManifestEntry> changes = changes();
        List<ManifestFileMeta> delta = formats.manifests().write(changes);
        Pair<String, Long> baseList = formats.lists().write(base);
        Pair<String, Long> deltaList = formats.lists().write(delta);
        Snapshot snapshot = new Snapshot(
                id,
                shape.id(),
                baseList.getKey(),
                baseList.getValue(),
                deltaList.getKey(),
                deltaList.getValue(),
                null,
                null,
                indexManifest,
                "streamhouse",
                id,
                kind,
                timeMillis,
                Map.of(),
                files.values().stream()
                        .mapToLong(file -> file.meta().rowCount())
                        .sum(),
                ManifestEntry.recordCountAdd(changes) - ManifestEntry.recordCountDelete(changes),
                0L,
                null,
                null,
                SnapshotProperties.of(cut),
                null);
        return new Contents(
                snapshot,
                shape,
                Stream.concat(base.stream(), delta.stream()).toList(),
                List.copyOf(files.values()),
                vectors);
    }

    /** Gives each file its level. */
    private Map<BinaryRow, List<LiveFile>> leveledPartitions() {
        Map<BinaryRow, List<LiveFile>> partitions =
                files.values().stream().collect(Collectors.groupingBy(LiveFile::partition));
        for (List<LiveFile> partition : partitions.values()) {
            int[] levels = Levels.assign(partition.stream().map(LiveFile::span).toList());
            for (int i = 0; i < levels.length; i++) {
                if (partition.get(i).meta().level() != levels[i]) {
                    add(partition.get(i).atLevel(levels[i]));
                }
            }
        }
        return partitions;
    }

    private Map<BinaryRow, IndexFileMeta> writeVectors(Map<BinaryRow, List<LiveFile>> partitions, NewFiles created)
            throws IOException {
        Map<BinaryRow, IndexFileMeta> vectors = new HashMap<>(parent == null ? Map.of() : parent.vectors());
        for (BinaryRow partition : changedVectors) {
            if (vectors.remove(partition) != null) {
                filesRemoved++;
            }
            Map<String, RoaringBitmap> rows = new HashMap<>();
            for (LiveFile file : partitions.getOrDefault(partition, List.of())) {
                if (file.deletedRows() > 0) {
                    rows.put(file.name(), deletedRows(file));
                }
            }
            if (!rows.isEmpty()) {
                IndexFileMeta written = VectorFiles.write(place, created, rows);
                place.metadata().rememberVectors(place.vectorFile(written.fileName()), rows);
                vectors.put(partition, written);
            }
        }
        return vectors;
    }

    /** The parent's manifests, as one if they have become many. If the commit then fails, that one is an orphan. */
    private List<ManifestFileMeta> baseManifests(Consumer<MaintenanceCost> costs) throws IOException {
        List<ManifestFileMeta> old = parent == null ? List.of() : parent.manifests();
        if (old.size() < MAX_MANIFESTS + parentFiles().size() / FILES_PER_EXTRA_MANIFEST) {
            return old;
        }
        long start = System.nanoTime();
        try (NewFiles created = new NewFiles(place.files())) {
            List<ManifestFileMeta> merged = new ManifestFormats(created.io(), place, shape)
                    .manifests()
                    .write(parentFiles().stream()
                            .map(file -> entry(FileKind.ADD, file))
                            .toList());
            created.release();
            costs.accept(created.cost(MaintenanceCost.Task.MANIFESTS, old.size(), System.nanoTime() - start));
            return merged;
        }
    }

    /** To Paimon, a file that changes its level is deleted and added. */
    private List<ManifestEntry> changes() {
        List<ManifestEntry> changes = new ArrayList<>();
        Map<String, LiveFile> added = new LinkedHashMap<>(files);
        for (LiveFile before : parentFiles()) {
            LiveFile after = files.get(before.name());
            if (after != null && after.meta().level() == before.meta().level()) {
                added.remove(before.name());
            } else {
                changes.add(entry(FileKind.DELETE, before));
            }
        }
        added.values().forEach(file -> changes.add(entry(FileKind.ADD, file)));
        return changes;
    }

    private ManifestEntry entry(FileKind kind, LiveFile file) {
        return ManifestEntry.create(kind, file.partition(), 0, shape.totalBuckets(), file.meta());
    }
}
