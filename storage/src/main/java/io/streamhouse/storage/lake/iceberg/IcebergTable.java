package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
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
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The writer's handle on one Iceberg table. */
final class IcebergTable implements LakeTable {
    private final TableFiles table;
    private final PointerOperations operations;
    private final CompactionPolicy policy;
    private final Consumer<TableMetadata> committed;
    private final Set<IcebergCompaction> compactions = new HashSet<>();
    private final Map<MaintenanceCost.Task, MaintenanceCost> sideCosts = new EnumMap<>(MaintenanceCost.Task.class);
    private @Nullable TableShape shape;
    private @Nullable LakeState state;

    /** Tells {@code committed} of each snapshot that becomes the current one. */
    IcebergTable(TableFiles table, Consumer<TableMetadata> committed) {
        this.committed = committed;
        this.table = table;
        this.operations = new PointerOperations(table.warehouse(), table.target());
        this.policy = new CompactionPolicy(table.limits());
        TableMetadata metadata = operations.current();
        if (metadata != null) {
            // Iceberg names files by absolute path: the writer of a copied warehouse would expire the original's.
            if (!metadata.location().equals(operations.folder())) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The lake table was written in " + metadata.location() + ", not in " + operations.folder(),
                        "Put the warehouse back where it was, or drop the source and create it again.");
            }
            shape = new TableShape(SnapshotSummaries.schema(metadata, metadata.currentSnapshot()), metadata);
            describe();
        }
    }

    @Override
    public @Nullable LakeState state() {
        return state;
    }

    @Override
    public MaintenanceCost commit(
            @Nullable TableCut from, TableCut to, TableSchema schema, Iterator<RowChange> changes) {

        TableCut at = state == null ? null : state.warm().cut();
        if (!Objects.equals(from, at)) {
            throw new CommitFailedException(
                    "The lake table in " + operations.folder() + " is at " + at + ", not " + from);
        }
        boolean replaces = from == null || from.generation() != to.generation();
        if (from != null && (replaces ? to.generation() < from.generation() : to.offset() < from.offset())) {
            throw new CommitFailedException("The lake table in " + operations.folder() + " is already past " + to);
        }
        if (replaces) {
            return write(to, schema, draft(null, schema), true, changes);
        }
        TableShape present = requireNonNull(shape);
        if (present.columns().equals(schema)) {
            return write(to, schema, metadata(), false, changes);
        }
        if (!Rewrite.isNeeded(present.columns(), schema, table.target().layout().partitioning())) {
            TableMetadata draft = draft(present.columns(), schema);
            // A new column may have taken the partition field's name.
            if (draft.defaultSpecId() == metadata().defaultSpecId()) {
                return write(to, schema, draft, false, changes);
            }
        }
        try (Rewrite rewrite = new Rewrite(
                present.columns(),
                schema,
                table.warehouse().scratch(),
                table.limits().sortBytes())) {
            ParquetRows.readLive(table.io(), table.deletes(), liveFiles(), present, rewrite::add);
            return write(to, schema, draft(null, schema), true, rewrite.with(changes));
        }
    }

    private TableMetadata draft(@Nullable TableSchema evolvedFrom, TableSchema schema) {
        return IcebergSchemas.withSchema(
                operations.current(), operations.folder(), table.target().layout(), evolvedFrom, schema);
    }

    private MaintenanceCost write(
            TableCut to, TableSchema schema, TableMetadata draft, boolean replaces, Iterator<RowChange> changes) {
        long start = System.nanoTime();
        TableShape nextShape =
                replaces || shape == null || !shape.columns().equals(schema) ? new TableShape(schema, draft) : shape;
        List<LiveFile> old = liveFiles();
        try (Staging staging = new Staging(table.io())) {
            // A generation's first files are as sorted and clean as compacted ones, so they are written as such.
            RollingWriter rows = new RollingWriter(
                    table,
                    nextShape,
                    staging,
                    replaces,
                    replaces && !draft.spec().isPartitioned() ? to.offset() : 0);
            FileChanges files = new ChangeWriter(table, nextShape, replaces ? List.of() : old, this::addSideCost)
                    .write(changes, rows);
            if (replaces) {
                old.forEach(files::remove);
            }
            Snapshot snapshot = files.write(table, draft, to, false, staging);
            TableMetadata next = TableMetadata.buildFrom(draft)
                    .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
                    .build();
            operations.commit(operations.current(), next, staging);
            shape = nextShape;
            describe();
            return staging.cost(MaintenanceCost.Task.COMMIT, files.filesRemoved(), System.nanoTime() - start);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Commits the same rows in other files, if there are any. */
    void commitRewrite(FileChanges changes, boolean makeCold, Staging staging) {
        LakeState before = requireNonNull(state);
        TableMetadata.Builder builder = TableMetadata.buildFrom(metadata());
        long snapshotId = before.warm().id();
        if (changes.filesRemoved() > 0) {
            try {
                Snapshot snapshot =
                        changes.write(table, metadata(), before.warm().cut(), true, staging);
                builder.setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH);
                snapshotId = snapshot.snapshotId();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        // A cold snapshot of the same rows moves along, or an idle table would be stored twice for good.
        if (makeCold
                || (before.cold() != null && before.cold().id() == before.warm().id())) {
            builder.setRef(
                    SnapshotSummaries.COLD_TAG,
                    SnapshotRef.tagBuilder(snapshotId).build());
        }
        TableMetadata next = builder.build();
        if (!next.changes().isEmpty()) {
            operations.commit(metadata(), next, staging);
            describe();
        }
    }

    @Override
    public Optional<Compaction> planCompaction() {
        List<List<LiveFile>> groups = policy.planWarm(unclaimedFiles());
        return groups.isEmpty() ? Optional.empty() : Optional.of(open(groups, false));
    }

    @Override
    public Compaction planCold() {
        return open(policy.planCold(unclaimedFiles(), file -> !table.inColdFolder(file.location())), true);
    }

    @Override
    public MaintenanceCost expire(Retention retention) {
        Set<Long> spared = new HashSet<>(retention.pinned());
        compactions.forEach(compaction -> spared.add(compaction.baseSnapshotId()));
        return new Upkeep(table, operations)
                .expire(new Retention(spared, retention.replacedAfter(), retention.maxSnapshots()));
    }

    @Override
    public MaintenanceCost removeOrphans() {
        return new Upkeep(table, operations)
                .removeOrphans(location -> compactions.stream().anyMatch(compaction -> compaction.isWriting(location)));
    }

    @Override
    public List<MaintenanceCost> takeSideCosts() {
        List<MaintenanceCost> costs = List.copyOf(sideCosts.values());
        sideCosts.clear();
        return costs;
    }

    @Override
    public void close() {}

    List<LiveFile> liveFiles() {
        return state == null
                ? List.of()
                : table.manifests().liveFiles(metadata().currentSnapshot());
    }

    void closed(IcebergCompaction compaction) {
        compactions.remove(compaction);
    }

    private List<LiveFile> unclaimedFiles() {
        Set<String> claimed = compactions.stream()
                .flatMap(IcebergCompaction::inputs)
                .map(LiveFile::location)
                .collect(Collectors.toSet());
        return liveFiles().stream()
                .filter(file -> !claimed.contains(file.location()))
                .toList();
    }

    private Compaction open(List<List<LiveFile>> groups, boolean cold) {
        IcebergCompaction compaction = new IcebergCompaction(
                this, table, requireNonNull(shape), requireNonNull(state).warm(), groups, cold);
        compactions.add(compaction);
        return compaction;
    }

    private void addSideCost(MaintenanceCost cost) {
        sideCosts.merge(cost.task(), cost, MaintenanceCost::plus);
    }

    private TableMetadata metadata() {
        return requireNonNull(operations.current(), "the lake table has no snapshot");
    }

    private void describe() {
        TableMetadata metadata = metadata();
        committed.accept(metadata);
        LakeSnapshot warm = SnapshotSummaries.describe(
                metadata.currentSnapshot(), requireNonNull(shape).columns());
        SnapshotRef tag = metadata.ref(SnapshotSummaries.COLD_TAG);
        LakeSnapshot cold = state == null ? null : state.cold();
        if (tag != null && (cold == null || cold.id() != tag.snapshotId())) {
            Snapshot snapshot = metadata.snapshot(tag.snapshotId());
            cold = SnapshotSummaries.describe(snapshot, SnapshotSummaries.schema(metadata, snapshot));
        }
        state = new LakeState(operations.folder(), warm, cold);
    }
}
