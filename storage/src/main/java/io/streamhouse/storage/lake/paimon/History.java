package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.Retention;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;

/**
 * The snapshots that a table still has, and the removal of files that none of them needs.
 *
 * <p>Paimon expects snapshot ids without gaps, so one that must outlive its successors becomes a tag, as it would there.
 */
final class History {
    private static final Pattern SNAPSHOT_FILE = Pattern.compile(".*/(?:snapshot/snapshot|tag/tag-kept)-(\\d{1,18})");
    /** Only such files are ever taken for orphans: those that a commit writes, and drafts of them. */
    private static final Pattern COMMIT_FILE = Pattern.compile("(data|index|manifest)-.*|\\..*\\.tmp");

    private static final int MAX_ORPHANS = 100_000;

    private final Place place;
    private final Committer committer;
    /** When each snapshot was made. */
    private final TreeMap<Long, Long> times = new TreeMap<>();
    /** Those that are a tag and no longer a snapshot file. */
    private final Set<Long> tagged = new HashSet<>();

    private boolean listed;

    History(Place place, Committer committer) {
        this.place = place;
        this.committer = committer;
        this.listed = committer.warm() == null;
    }

    void add(Snapshot snapshot) {
        times.put(snapshot.id(), snapshot.timeMillis());
    }

    MaintenanceCost expire(Retention retention, LongPredicate spared) throws IOException {
        long start = System.nanoTime();
        list();
        long firstKept = firstKept(retention);
        List<Long> older = List.copyOf(times.headMap(firstKept).keySet());
        if (older.stream().allMatch(id -> spared.test(id) && tagged.contains(id))) {
            return new MaintenanceCost(MaintenanceCost.Task.EXPIRY, 0, 0, 0, 0, 0);
        }
        committer.checkCurrent();
        Set<String> garbage =
                garbage(older.stream().filter(id -> !spared.test(id)).collect(Collectors.toSet()));
        long tags = 0;
        long bytes = 0;
        long snapshots = 0;
        // Snapshots first, so that none is left that names a deleted file.
        for (long id : older) {
            if (!spared.test(id)) {
                delete(place.snapshotFile(id));
                if (tagged.remove(id)) {
                    delete(place.keptFile(id));
                }
                times.remove(id);
                snapshots++;
            } else if (!tagged.contains(id)) {
                bytes += moveToTag(id);
                tags++;
            }
        }
        for (String location : garbage) {
            delete(location);
        }
        return new MaintenanceCost(
                MaintenanceCost.Task.EXPIRY, 1, bytes, tags, snapshots + garbage.size(), millisSince(start));
    }

    /** Fences other handles between listing and deleting, so that no later commit can name a file that was listed. */
    MaintenanceCost removeOrphans(Predicate<String> inFlight) throws IOException {
        long start = System.nanoTime();
        List<String> orphans = new ArrayList<>();
        if (committer.warm() != null) {
            list();
            Set<String> needed = new HashSet<>();
            for (long id : times.keySet()) {
                locations(id).ifPresent(files -> files.forEach(file -> needed.add(name(file))));
            }
            for (String folder : new TreeSet<>(List.of(place.folder(), place.coldFolder()))) {
                place.files().list(folder, file -> {
                    String name = name(file.location());
                    boolean orphan =
                            COMMIT_FILE.matcher(name).matches() && !needed.contains(name) && !inFlight.test(name);
                    if (orphan && orphans.size() < MAX_ORPHANS) {
                        orphans.add(file.location());
                    }
                });
            }
        }
        if (!orphans.isEmpty()) {
            committer.fence();
        }
        for (String orphan : orphans) {
            delete(orphan);
        }
        return new MaintenanceCost(MaintenanceCost.Task.ORPHANS, 1, 0, 0, orphans.size(), millisSince(start));
    }

    /** The oldest of the unbroken line of snapshots, up to the current one, that outside engines may still read. */
    private long firstKept(Retention retention) {
        if (times.isEmpty()) {
            return 0;
        }
        long first = times.lastKey();
        while (times.containsKey(first - 1)
                && !tagged.contains(first - 1)
                && times.lastKey() - first + 1 < retention.maxSnapshots()
                && !Instant.ofEpochMilli(requireNonNull(times.get(first))).isBefore(retention.replacedAfter())) {
            first--;
        }
        return first;
    }

    /** A file is needed by an unbroken line of snapshots, so only the nearest that stay can share it with one that goes. */
    private Set<String> garbage(Set<Long> going) throws IOException {
        Set<String> garbage = new HashSet<>();
        Set<String> pending = new HashSet<>();
        Set<String> before = Set.of();
        long last = going.stream().max(Long::compare).orElse(0L);
        for (long id : times.keySet()) {
            Optional<Set<String>> files = locations(id);
            if (going.contains(id)) {
                files.ifPresent(pending::addAll);
            } else if (files.isPresent()) {
                pending.removeAll(before);
                pending.removeAll(files.get());
                garbage.addAll(pending);
                pending.clear();
                before = files.get();
                if (id > last) {
                    break;
                }
            }
        }
        // Some of Paimon's catalogs take the table's age from its first schema.
        garbage.remove(place.schemaFile(0));
        return garbage;
    }

    /** Empty for a snapshot that has lost a file: a power cut can bring back one that had expired. */
    private Optional<Set<String>> locations(long id) throws IOException {
        for (Contents held : Arrays.asList(committer.warm(), committer.cold())) {
            if (held != null && held.id() == id) {
                return Optional.of(held.locations(place));
            }
        }
        try {
            return place.metadata().contents(place, id).map(contents -> contents.locations(place));
        } catch (IOException | RuntimeException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof FileNotFoundException || cause instanceof NoSuchFileException) {
                    return Optional.empty();
                }
            }
            throw e;
        }
    }

    private long moveToTag(long id) throws IOException {
        byte[] snapshot = place.metadata()
                .bytes(place.snapshotFile(id))
                .orElseThrow(() -> new NoSuchFileException(place.snapshotFile(id)));
        place.files().replace(place.keptFile(id), snapshot);
        place.files().delete(place.snapshotFile(id));
        tagged.add(id);
        return snapshot.length;
    }

    private void list() throws IOException {
        if (listed) {
            return;
        }
        long current = requireNonNull(committer.warm()).id();
        Set<Long> snapshots = ids("/snapshot", current);
        for (long id : ids("/tag", current)) {
            if (snapshots.add(id)) {
                tagged.add(id);
            } else {
                // Expiry ended between writing the tag and deleting the snapshot.
                committer.checkCurrent();
                moveToTag(id);
            }
        }
        for (long id : snapshots) {
            place.metadata().snapshot(place, id).ifPresent(this::add);
        }
        add(requireNonNull(committer.warm()).snapshot());
        listed = true;
    }

    private Set<Long> ids(String folder, long limit) throws IOException {
        Set<Long> ids = new HashSet<>();
        place.files().list(place.folder() + folder, file -> {
            Matcher name = SNAPSHOT_FILE.matcher(file.location());
            if (name.matches() && Long.parseLong(name.group(1)) <= limit) {
                ids.add(Long.parseLong(name.group(1)));
            }
        });
        return ids;
    }

    private void delete(String location) throws IOException {
        place.metadata().forget(location);
        place.finder().forget(location);
        place.files().delete(location);
    }

    private static String name(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    private static long millisSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1_000_000;
    }
}
