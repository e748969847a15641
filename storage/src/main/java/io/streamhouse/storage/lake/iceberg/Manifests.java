package io.streamhouse.storage.lake.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;

/** What snapshots and manifests hold. Neither ever changes, so what was once read or written is not read again. */
final class Manifests {
    private static final long ENTRY_CACHE_BYTES = 48L << 20;
    private static final long CACHED_LIST_ENTRIES = 32_768;
    private static final int FILE_BYTES = 600;
    private static final int COLUMN_BYTES = 300;

    /** A live file of a manifest, and the sequence number of the snapshot that added it, which is also its id. */
    record Entry(ContentFile<?> file, long sequence) {
        int heapBytes() {
            return FILE_BYTES
                    + (file.columnSizes() == null ? 0 : file.columnSizes().size() * COLUMN_BYTES);
        }
    }

    private final StoreFileIO io;
    private final Cache<String, List<ManifestFile>> lists = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHED_LIST_ENTRIES)
            .<String, List<ManifestFile>>weigher((location, list) -> list.size() + 1)
            .build();
    private final Cache<String, List<Entry>> entries = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(ENTRY_CACHE_BYTES)
            .<String, List<Entry>>weigher((location, list) ->
                    FILE_BYTES + list.stream().mapToInt(Entry::heapBytes).sum())
            .build();

    Manifests(StoreFileIO io) {
        this.io = io;
    }

    List<ManifestFile> of(Snapshot snapshot) {
        List<ManifestFile> list = lists.getIfPresent(snapshot.manifestListLocation());
        if (list == null) {
            list = snapshot.allManifests(io);
            rememberList(snapshot.manifestListLocation(), list);
        }
        return list;
    }

    List<Entry> entries(ManifestFile manifest) {
        List<Entry> list = entries.getIfPresent(manifest.path());
        if (list == null) {
            list = read(manifest);
            rememberEntries(manifest, list);
        }
        return list;
    }

    /** Oldest first. */
    List<LiveFile> liveFiles(Snapshot snapshot) {
        List<Entry> data = new ArrayList<>();
        Map<String, DeleteFile> deletes = new HashMap<>();
        for (ManifestFile manifest : of(snapshot)) {
            for (Entry entry : entries(manifest)) {
                if (manifest.content() == ManifestContent.DATA) {
                    data.add(entry);
                } else if (entry.file instanceof DeleteFile file
                        && deletes.put(file.referencedDataFile(), file) != null) {
                    throw new IllegalStateException(file.referencedDataFile() + " has two delete files");
                }
            }
        }
        return data.stream()
                .sorted(Comparator.comparingLong(Entry::sequence))
                .map(entry -> new LiveFile((DataFile) entry.file, deletes.get(entry.file.location())))
                .toList();
    }

    /** Whether the snapshot has a data file that was added before the one with this id. */
    boolean hasFileBefore(Snapshot snapshot, long snapshotId) {
        return of(snapshot).stream()
                .filter(manifest -> manifest.content() == ManifestContent.DATA)
                .flatMap(manifest -> entries(manifest).stream())
                .anyMatch(entry -> entry.sequence() < snapshotId);
    }

    void rememberList(String location, List<ManifestFile> list) {
        lists.put(location, List.copyOf(list));
    }

    void rememberEntries(ManifestFile manifest, List<Entry> list) {
        entries.put(manifest.path(), List.copyOf(list));
    }

    /** Lets go of a manifest or a manifest list. */
    void forget(String location) {
        lists.invalidate(location);
        entries.invalidate(location);
    }

    private List<Entry> read(ManifestFile manifest) {
        // Without the table's specs the manifest's own is used, whose column a later generation may have dropped.
        try (ManifestReader<? extends ContentFile<?>> reader = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, io, null)
                : ManifestFiles.readDeleteManifest(manifest, io, null)) {
            List<Entry> list = new ArrayList<>();
            for (ContentFile<?> file : reader) {
                list.add(new Entry(file, file.dataSequenceNumber()));
            }
            return list;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
