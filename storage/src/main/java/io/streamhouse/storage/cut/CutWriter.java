package io.streamhouse.storage.cut;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.Ending;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns one source's transactions into cuts, on one thread. Changes go to the hot tier as they come, so a transaction
 * may be of any size; readers see them once {@link #publish} has made a cut after its commit.
 */
public final class CutWriter {
    private static final Logger LOG = LoggerFactory.getLogger(CutWriter.class);
    static final int UNDO_CHUNK_OFFSETS = 200_000;

    private final HotStore hot;
    private final long epoch;
    private final Consumer<CutStep> cuts;
    private final Map<Long, TableWriter> tables = new HashMap<>();
    private final Map<Long, TablePoint> published;
    private final Map<Long, Alteration> altered = new HashMap<>();
    private final List<Ending> ended = new ArrayList<>();
    private long sequence;
    private long position;
    private long timeMicros;
    private boolean inTransaction;

    /**
     * Starts after the last cut, with no tables: {@link #recover} brings each one back.
     *
     * @param cuts stores a cut by compare-and-set, or throws
     */
    public CutWriter(HotStore hot, long epoch, Cut last, Consumer<CutStep> cuts) {
        this.hot = hot;
        this.epoch = epoch;
        this.cuts = cuts;
        published = new HashMap<>(last.tables());
        sequence = last.sequence();
        position = last.position();
        timeMicros = last.timeMicros();
    }

    /**
     * Undoes whatever lies past the last cut in one of its tables, and carries on with it.
     *
     * @throws LogLostException if the hot tier no longer has what that takes
     */
    public TableWriter recover(long tableId, Generation generation) {
        return recover(tableId, generation, UNDO_CHUNK_OFFSETS);
    }

    TableWriter recover(long tableId, Generation generation, int chunkOffsets) {
        HotTable table = hot.table(generation);
        TablePoint last = requireNonNull(published.get(tableId));
        TablePoint restored = new Undo(table, chunkOffsets).backTo(last);
        if (!restored.equals(last)) {
            LOG.info("Table {}: undid what was written past the last cut, from offset {}", tableId, last.offset());
        }
        TableWriter writer = new TableWriter(table, epoch, restored);
        tables.put(tableId, writer);
        return writer;
    }

    /** Puts a table, or a new generation of it, into the next cut. Its rows must be those of that cut by then. */
    public void admit(long tableId, TableWriter writer) {
        TableWriter replaced = tables.get(tableId);
        if (!inTransaction) {
            // A copy is stamped by another clock than the commits', and none of its rows may be later than its first
            // cut.
            timeMicros = Math.max(timeMicros + 1, writer.latestMicros());
        }
        if (replaced != null && !replaced.equals(writer)) {
            ended.add(new Ending(tableId, replaced.schema(), replaced.flush(), timeMicros));
        }
        Alteration pending = altered.get(tableId);
        if (pending != null && !pending.schema().equals(writer.schema())) {
            writer.evolve(hot, pending.schema());
        }
        tables.put(tableId, writer);
    }

    /**
     * Changes an admitted table in place, inside a transaction or between two. Its writer takes rows of the new schema
     * from here on, and readers see that schema from the next cut.
     *
     * @throws DivergedException if the change cannot be made in place, or the table differs from its source
     */
    public void alter(long tableId, Alteration alteration) {
        TableWriter writer = requireNonNull(tables.get(tableId), "the table is not admitted");
        Optional<String> obstacle = RowCopies.keeps(writer.schema())
                ? Optional.of("it has no key, and its columns changed")
                : Evolution.obstacle(writer.schema(), alteration.schema());
        if (obstacle.isPresent()) {
            throw new DivergedException(obstacle.get());
        }
        writer.evolve(hot, alteration.schema());
        altered.put(tableId, alteration);
    }

    /** Whether the table has an alteration that the next cut is to carry. */
    public boolean isAltered(long tableId) {
        return altered.containsKey(tableId);
    }

    /** Lets go of a table, which the caller takes out of the catalog's cut before the next one is published. */
    public void withdraw(long tableId) {
        tables.remove(tableId);
        published.remove(tableId);
        altered.remove(tableId);
        ended.removeIf(ending -> ending.tableId() == tableId);
    }

    /** Starts a transaction. Its stamp has the commit's time, moved on if need be to come after the last one. */
    public Stamp begin(long commitPosition, long commitMicros) {
        require(!inTransaction, "a transaction is already open");
        inTransaction = true;
        timeMicros = Math.max(commitMicros, timeMicros + 1);
        return new Stamp(commitPosition, timeMicros);
    }

    /** Ends the transaction, if one is open. Reading would resume at the position. */
    public void reach(long resumePosition) {
        inTransaction = false;
        position = resumePosition;
    }

    public boolean inTransaction() {
        return inTransaction;
    }

    /** Where reading would resume after the next cut. */
    public long position() {
        return position;
    }

    /**
     * Makes every write so far durable.
     *
     * @return why, by id, for each table that turned out to differ from its source; those have been withdrawn
     */
    public Map<Long, String> flush() {
        Map<Long, String> diverged = new HashMap<>();
        tables.forEach((id, writer) -> {
            try {
                writer.flush();
            } catch (DivergedException e) {
                diverged.put(id, String.valueOf(e.getMessage()));
            }
        });
        diverged.keySet().forEach(this::withdraw);
        return diverged;
    }

    /** Makes a cut at the position last reached, once every write is durable and accounted for. */
    public void publish(long synced) {
        publish(synced, null);
    }

    /** The same, with a bookmark for the next writer. */
    public void publish(long synced, @Nullable String bookmark) {
        require(!inTransaction, "a cut must not fall inside a transaction");
        require(tables.keySet().containsAll(published.keySet()), "a table was neither recovered nor withdrawn");
        Map<Long, TablePoint> changed = new HashMap<>();
        tables.forEach((id, writer) -> {
            TablePoint point = writer.flush();
            if (!point.equals(published.get(id))) {
                changed.put(id, point);
            }
        });
        cuts.accept(new CutStep(
                sequence + 1,
                position,
                timeMicros,
                synced,
                changed,
                bookmark,
                Map.copyOf(altered),
                List.copyOf(ended)));
        ended.clear();
        altered.clear();
        sequence++;
        published.putAll(changed);
    }

    private static void require(boolean invariant, String otherwise) {
        if (!invariant) {
            throw new IllegalStateException(otherwise);
        }
    }
}
