package io.streamhouse.storage.lake.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.index.DeletionVectorMeta;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads snapshots and what they name. None of it ever changes, so all is cached by location, for all tables. */
final class MetadataReader {
    private static final long CACHE_BYTES = 32L << 20;
    private static final int OVERHEAD_BYTES = 512;
    private static final int FIELD_BYTES = 256;

    private final FileStore files;
    private final StoreFileIo io;
    private final Cache<String, Shape> shapes =
            cache(shape -> (long) FIELD_BYTES * shape.fields().size());
    private final Cache<String, List<ManifestEntry>> manifests = cache(
            entries -> entries.stream().mapToLong(entry -> weight(entry.file())).sum());
    private final Cache<String, Contents> snapshots = cache(contents -> 8L * OVERHEAD_BYTES
            + contents.files().stream().mapToLong(file -> weight(file.meta())).sum());
    private final Cache<String, Map<String, RoaringBitmap>> vectors = cache(bitmaps -> bitmaps.values().stream()
            .mapToLong(rows -> FIELD_BYTES + rows.getLongSizeInBytes())
            .sum());

    MetadataReader(FileStore files) {
        this.files = files;
        this.io = new StoreFileIo(files);
    }

    private static <V> Cache<String, V> cache(ToLongFunction<V> bytes) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(CACHE_BYTES)
                .<String, V>weigher((location, value) ->
                        (int) Math.min(Integer.MAX_VALUE, OVERHEAD_BYTES + bytes.applyAsLong(value)))
                .build();
    }

    private static long weight(DataFileMeta file) {
        return OVERHEAD_BYTES
                + 3L
                        * (file.valueStats().minValues().getSizeInBytes()
                                + file.minKey().getSizeInBytes());
    }

    /** Empty if there is no such file. */
    Optional<byte[]> bytes(String location) throws IOException {
        try (InputStream in = Channels.newInputStream(files.open(location))) {
            return Optional.of(in.readAllBytes());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    Optional<String> text(String location) throws IOException {
        return bytes(location).map(bytes -> new String(bytes, UTF_8));
    }

    /** Empty if it has expired. */
    Optional<Snapshot> snapshot(Place place, long id) throws IOException {
        // In this order, since expiry writes the tag before it deletes the snapshot.
        Optional<String> json = text(place.snapshotFile(id));
        return (json.isPresent() ? json : text(place.keptFile(id))).map(SnapshotProperties::parse);
    }

    /** Empty if it has expired. */
    Optional<Contents> contents(Place place, long id) throws IOException {
        Contents known = snapshots.getIfPresent(place.snapshotFile(id));
        if (known != null) {
            return Optional.of(known);
        }
        Optional<Snapshot> snapshot = snapshot(place, id);
        return snapshot.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        read(place, snapshot.get(), shape(place, snapshot.get().schemaId())));
    }

    Shape shape(Place place, long id) throws IOException {
        String location = place.schemaFile(id);
        Shape shape = shapes.getIfPresent(location);
        if (shape == null) {
            String json = text(location).orElseThrow(() -> new NoSuchFileException(location));
            shape = Shape.parse(json, place.target().layout().partitioning());
            shapes.put(location, shape);
        }
        return shape;
    }

    /** Of a committed snapshot, whose own file need not be there yet. */
    Contents read(Place place, Snapshot snapshot, Shape shape) throws IOException {
        ManifestFormats formats = new ManifestFormats(io, place, shape);
        List<ManifestFileMeta> list = formats.lists().readDataManifests(snapshot);
        List<ManifestEntry> entries = new ArrayList<>();
        for (ManifestFileMeta manifest : list) {
            List<ManifestEntry> known = manifests.getIfPresent(place.manifestFile(manifest.fileName()));
            if (known == null) {
                known = formats.manifests().readWithIOException(manifest.fileName(), manifest.fileSize());
                manifests.put(place.manifestFile(manifest.fileName()), known);
            }
            entries.addAll(known);
        }
        Map<BinaryRow, IndexFileMeta> vectorFiles = new HashMap<>();
        Map<String, DeletionVectorMeta> ranges = new HashMap<>();
        if (snapshot.indexManifest() != null) {
            formats.indexManifests()
                    .readWithIOException(snapshot.indexManifest())
                    .forEach(entry -> {
                        vectorFiles.put(entry.partition(), entry.indexFile());
                        ranges.putAll(requireNonNull(entry.indexFile().dvRanges()));
                    });
        }
        List<LiveFile> live = new ArrayList<>();
        for (ManifestEntry entry : FileEntry.mergeEntries(entries)) {
            BinaryRow partition = entry.partition();
            DataFileMeta meta = entry.file();
            DeletionVectorMeta range = ranges.get(meta.fileName());
            live.add(new LiveFile(
                    partition,
                    meta,
                    meta.externalPath()
                            .orElseGet(
                                    () -> place.folder() + "/" + shape.bucketFolder(partition) + "/" + meta.fileName()),
                    new Levels.Span(
                            shape.keyOf(partition, meta.minKey()),
                            shape.keyOf(partition, meta.maxKey()),
                            meta.maxSequenceNumber()),
                    range == null ? 0 : requireNonNull(range.cardinality())));
        }
        Contents contents = new Contents(snapshot, shape, list, live, vectorFiles);
        remember(place, contents);
        return contents;
    }

    /** The deleted rows of a partition's files, by their names. Shared, so not to be changed. */
    Map<String, RoaringBitmap> vectors(Place place, @Nullable IndexFileMeta file) throws IOException {
        if (file == null) {
            return Map.of();
        }
        String location = place.vectorFile(file.fileName());
        Map<String, RoaringBitmap> known = vectors.getIfPresent(location);
        if (known == null) {
            known = VectorFiles.parse(bytes(location).orElseThrow(() -> new NoSuchFileException(location)), file);
            vectors.put(location, known);
        }
        return known;
    }

    /** Only once it is committed: until then another writer may take its id. */
    void remember(Place place, Contents contents) {
        snapshots.put(place.snapshotFile(contents.id()), contents);
    }

    void rememberVectors(String location, Map<String, RoaringBitmap> rows) {
        vectors.put(location, rows);
    }

    void forget(String location) {
        Stream.of(shapes, manifests, snapshots, vectors).forEach(cache -> cache.invalidate(location));
    }

    void forgetFolder(String folder) {
        Stream.of(shapes, manifests, snapshots, vectors)
                .forEach(cache -> cache.asMap().keySet().removeIf(location -> location.startsWith(folder + "/")));
    }
}
