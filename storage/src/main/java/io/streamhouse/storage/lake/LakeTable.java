package io.streamhouse.storage.lake;

import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The writer's handle on one lake table, for one thread at a time. Every change is atomic and durable, and is refused
 * with {@link CommitFailedException} if another handle has changed the table since this one was opened. After any
 * exception, close the handle and open another: it will say where the table stands.
 */
public interface LakeTable extends AutoCloseable {
    /** As of this handle's last change, without I/O. Null before the table's first commit. */
    @Nullable
    LakeState state();

    /**
     * Moves the table from one cut to a later one, in one snapshot, even if no row changes. If {@code to} is of another
     * generation than {@code from}, the schema and the rows replace what was there, and open compactions are void.
     * Within a generation the schema may have {@linkplain io.streamhouse.catalog.table.Evolution evolved}, which also
     * voids them; the files stay unless a {@link Rewrite} is needed.
     *
     * @param from the cut that the table must be at, or null if it must have no snapshot yet
     * @param changes in ascending order of key, one per key; there may be more than fit in memory
     * @throws CommitFailedException if the table is not at {@code from}
     * @throws CommitUnknownException if the commit may or may not have happened
     */
    MaintenanceCost commit(@Nullable TableCut from, TableCut to, TableSchema schema, Iterator<RowChange> changes);

    /** The most useful rewrite of files that no open compaction has taken, if any is worth its cost. Cheap. */
    Optional<Compaction> planCompaction();

    /**
     * A compaction, perhaps of no files, whose commit also makes the then current snapshot the cold one. The table must
     * have a snapshot and no open compaction.
     */
    Compaction planCold();

    /**
     * Drops old snapshots and deletes the files that only they need, sparing those of {@link #state} and what open
     * compactions read. Costs no I/O when there is nothing to drop.
     */
    MaintenanceCost expire(Retention retention);

    /** Deletes the files that crashes and failed commits left behind. Lists the table's folders, so it is run seldom. */
    MaintenanceCost removeOrphans();

    /** What was spent in passing since the last call, such as on rebuilding an index. */
    List<MaintenanceCost> takeSideCosts();

    @Override
    void close();
}
