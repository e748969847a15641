package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.lake.CommitFailedException;
import io.streamhouse.storage.lake.Compaction;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Retention;
import io.streamhouse.storage.lake.Rewrite;
import io.streamhouse.storage.lake.RowChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.manifest.FileSource;
import org.jspecify.annotations.Nullable;

/** The writer's handle on one Paimon table. It has no threads and holds no file open. */
final class PaimonTable implements LakeTable {
    private final Place place;
    private final Committer committer;
    private final History history;
    private final MergePlanner planner;
    private final List<PaimonCompaction> running = new ArrayList<>();
    private final Map<MaintenanceCost.Task, MaintenanceCost> spent = new TreeMap<>();
    private @Nullable LakeState state;

    PaimonTable(Place place) throws IOException {
        this.place = place;
        this.committer = new Committer(place);
        this.history = new History(place, committer);
        this.planner = new MergePlanner(place.limits());
        refreshState();
    }

    @Override
    public @Nullable LakeState state() {
        return state;
    }

    @Override
    public MaintenanceCost commit(
            @Nullable TableCut from, TableCut to, TableSchema schema, Iterator<RowChange> changes) {
        Contents current = committer.warm();
        checkOrder(current == null ? null : current.cut(), from, to);
        Shape shape = shapeFor(schema, current);
        if (current == null || current.cut().generation() != to.generation()) {
            return apply(to, shape, null, changes);
        }
        TableSchema present = current.shape().schema();
        if (present.equals(schema)
                || (!Rewrite.isNeeded(present, schema, place.target().layout().partitioning())
                        && shape.partitionedLike(current.shape()))) {
            return apply(to, shape, current, changes);
        }
        try (Rewrite rewrite = new Rewrite(
                present, schema, place.warehouse().scratch(), place.limits().sortBytes())) {
            FileRows.readLive(place, current, rewrite::add);
            return apply(to, shape, null, rewrite.with(changes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts from the parent's files, or from none. */
    private MaintenanceCost apply(TableCut to, Shape shape, @Nullable Contents parent, Iterator<RowChange> changes) {
        long start = System.nanoTime();
        Contents current = committer.warm();
        long id = current == null ? 1 : current.id() + 1;
        NextSnapshot next = new NextSnapshot(place, shape, id, parent);
        // A generation's first files need no compaction, so they are written as a compaction would.
        long bloomRows = parent == null && !shape.isPartitioned() ? to.offset() : 0;
        RunWriter.Purpose purpose = new RunWriter.Purpose(FileSource.APPEND, id, parent == null, bloomRows);
        try (NewFiles created = new NewFiles(place.files())) {
            new ChangeApplier(place, shape, next, this::spend)
                    .apply(changes, new RunWriter(place, shape, created, purpose));
            int replaced = parent == null && current != null
                    ? current.files().size() + current.vectors().size()
                    : 0;
            boolean appends = replaced == 0 && !next.deletesRows();
            commit(write(next, to, appends ? CommitKind.APPEND : CommitKind.OVERWRITE, created), false, created);
            return created.cost(MaintenanceCost.Task.COMMIT, replaced + next.filesRemoved(), System.nanoTime() - start);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkOrder(@Nullable TableCut at, @Nullable TableCut from, TableCut to) {
        Comparator<TableCut> order =
                Comparator.comparingLong(TableCut::generation).thenComparingLong(TableCut::offset);
        if (!Objects.equals(at, from) || (at != null && order.compare(to, at) < 0)) {
            throw new CommitFailedException("The Paimon table in " + place.folder() + " is at " + at
                    + " and cannot go from " + from + " to " + to);
        }
    }

    private Shape shapeFor(TableSchema schema, @Nullable Contents current) {
        if (current != null && current.shape().schema().equals(schema)) {
            return current.shape();
        }
        return Shape.create(
                current == null ? 0 : current.shape().id() + 1,
                schema,
                place.target().layout().partitioning());
    }

    /** Returns how many files were removed. */
    int commitMerges(Contents base, List<Merge> merges, boolean makeCold, NewFiles created) throws IOException {
        Contents current = current();
        if (current.cut().generation() != base.cut().generation()
                || current.shape().id() != base.shape().id()) {
            return 0;
        }
        Contents cold = committer.cold();
        boolean isCold = cold != null && cold.id() == current.id();
        if (merges.isEmpty()) {
            if (makeCold && !isCold) {
                commit(current, true, created);
            }
            return 0;
        }
        NextSnapshot next = new NextSnapshot(place, current.shape(), current.id() + 1, current);
        for (Merge merge : merges) {
            merge.applyTo(next);
        }
        // If the cold snapshot has these same rows it follows, so as not to keep their old files too.
        commit(write(next, current.cut(), CommitKind.COMPACT, created), makeCold || isCold, created);
        return next.filesRemoved();
    }

    private Contents write(NextSnapshot next, TableCut cut, CommitKind kind, NewFiles created) throws IOException {
        Contents current = committer.warm();
        long time = Math.max(
                System.currentTimeMillis(),
                current == null ? 0 : current.snapshot().timeMillis());
        return next.write(cut, kind, time, created, this::spend);
    }

    private void commit(Contents next, boolean makeCold, NewFiles created) throws IOException {
        committer.commit(next, makeCold, created);
        history.add(next.snapshot());
        refreshState();
    }

    @Override
    public Optional<Compaction> planCompaction() {
        return Optional.of(planner.warm(freeFiles()))
                .filter(groups -> !groups.isEmpty())
                .map(groups -> start(groups, false));
    }

    @Override
    public Compaction planCold() {
        return start(planner.cold(freeFiles(), place::isCold), true);
    }

    private List<LiveFile> freeFiles() {
        Set<String> taken = new HashSet<>();
        running.forEach(compaction -> compaction.inputs().forEach(file -> taken.add(file.name())));
        Contents current = committer.warm();
        return current == null
                ? List.of()
                : current.files().stream()
                        .filter(file -> !taken.contains(file.name()))
                        .toList();
    }

    private Compaction start(List<List<LiveFile>> groups, boolean cold) {
        PaimonCompaction compaction = new PaimonCompaction(this, place, current(), groups, cold);
        running.add(compaction);
        return compaction;
    }

    void forget(PaimonCompaction compaction) {
        running.remove(compaction);
    }

    @Override
    public MaintenanceCost expire(Retention retention) {
        Set<Long> spared = new HashSet<>(retention.pinned());
        running.forEach(compaction -> spared.add(compaction.base().id()));
        Optional.ofNullable(committer.cold()).ifPresent(cold -> spared.add(cold.id()));
        try {
            return history.expire(retention, spared::contains);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public MaintenanceCost removeOrphans() {
        try {
            return history.removeOrphans(name -> running.stream().anyMatch(compaction -> compaction.wrote(name)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<MaintenanceCost> takeSideCosts() {
        List<MaintenanceCost> taken = new ArrayList<>(spent.values());
        spent.clear();
        return taken;
    }

    @Override
    public void close() {}

    private void spend(MaintenanceCost cost) {
        spent.merge(cost.task(), cost, MaintenanceCost::plus);
    }

    private Contents current() {
        return requireNonNull(committer.warm(), "the table has no snapshot yet");
    }

    private void refreshState() {
        Contents warm = committer.warm();
        Contents cold = committer.cold();
        state = warm == null
                ? null
                : new LakeState(place.folder(), warm.describe(), cold == null ? null : cold.describe());
    }
}
