package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.Compaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.manifest.FileSource;
import org.jspecify.annotations.Nullable;

/** Merges groups of one snapshot's files, away from the table's writer. */
final class PaimonCompaction implements Compaction {
    private final PaimonTable table;
    private final Place place;
    private final Contents base;
    private final List<List<LiveFile>> groups;
    private final boolean cold;
    private final NewFiles created;
    private volatile @Nullable Outcome outcome;

    private record Outcome(List<Merge> merges, long nanos) {}

    PaimonCompaction(PaimonTable table, Place place, Contents base, List<List<LiveFile>> groups, boolean cold) {
        this.table = table;
        this.place = place;
        this.base = base;
        this.groups = groups;
        this.cold = cold;
        this.created = new NewFiles(place.files());
    }

    Contents base() {
        return base;
    }

    List<LiveFile> inputs() {
        return groups.stream().flatMap(List::stream).toList();
    }

    boolean wrote(String name) {
        return created.named(name);
    }

    @Override
    public long inputBytes() {
        return inputs().stream().mapToLong(file -> file.meta().fileSize()).sum();
    }

    @Override
    public void run() {
        long start = System.nanoTime();
        DeletedRows deleted = new DeletedRows(place, base);
        List<Merge> merges = new ArrayList<>();
        try {
            for (List<LiveFile> group : groups) {
                RunWriter.Purpose purpose = new RunWriter.Purpose(
                        FileSource.COMPACT,
                        group.stream()
                                .mapToLong(file -> file.span().sequence())
                                .max()
                                .orElseThrow(),
                        cold || group.stream().anyMatch(place::isCold),
                        group.stream().mapToLong(LiveFile::liveRows).sum());
                Merge merge = new Merge();
                merge.run(place, base.shape(), group, deleted, new RunWriter(place, base.shape(), created, purpose));
                merges.add(merge);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        outcome = new Outcome(merges, System.nanoTime() - start);
    }

    @Override
    public MaintenanceCost commit() {
        Outcome ready = outcome;
        if (ready == null) {
            throw new IllegalStateException("a compaction is committed once, after it has run");
        }
        outcome = null;
        long start = System.nanoTime();
        try {
            int removed = table.commitMerges(base, ready.merges, cold, created);
            return created.cost(MaintenanceCost.Task.COMPACTION, removed, ready.nanos + System.nanoTime() - start);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        outcome = null;
        created.close();
        table.forget(this);
    }
}
