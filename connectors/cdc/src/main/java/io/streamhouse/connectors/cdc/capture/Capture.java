package io.streamhouse.connectors.cdc.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.DivergedException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.LogLostException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table on its way from the source: refused, being copied, or following the log. For the log's thread alone.
 *
 * @param <S> the source's kind of shape
 * @param <M> its kind of mapping
 * @param <C> a change in its log
 */
public abstract class Capture<S extends Shape, M extends Mapping<S, M>, C> {
    private static final Logger LOG = LoggerFactory.getLogger(Capture.class);

    /** Why a copy's statement failed, and whether another try may succeed. */
    public record CopyFailure(String message, boolean passing) {}

    private sealed interface State<S, C> {}

    /** Has no rows that can be trusted. The next look at the source's catalog settles what becomes of it. */
    private record Stale<S, C>() implements State<S, C> {}

    /** If the refusal is not the shape's own, it stands until the table is altered or a copy is asked for. */
    private record Refused<S, C>(String reason, boolean byShape) implements State<S, C> {}

    private record Copying<S, C>(TableCopy<S, C> copy, CopyJournal journal, HeldChanges<C> held)
            implements State<S, C> {}

    /** Until the log has passed the copy's snapshot, the table is in no cut, and skips what the snapshot saw. */
    private record Following<S, C>(
            TableWriter writer, @Nullable Snapshot<C> snapshot) implements State<S, C> {}

    private final IngestContext context;
    private final CutWriter cuts;
    private final Copies copies;
    private TableName name;
    private State<S, C> state = new Stale<>();
    private @Nullable Table table;
    private @Nullable M mapping;

    /** A table that the catalog does not have yet. */
    protected Capture(IngestContext context, CutWriter cuts, Copies copies, TableName name) {
        this.context = context;
        this.cuts = cuts;
        this.copies = copies;
        this.name = name;
    }

    protected abstract M mappingOf(S shape);

    protected abstract M fromMemo(String memo);

    /** Why rows copied or logged under the mapping may not be the table's rows under the shape, if so. */
    protected abstract Optional<String> outdated(M known, S now) throws SQLException;

    /** The mapping to carry on with after a look that did not find it outdated. */
    protected M updated(M known, S now) {
        return known.with(now);
    }

    protected abstract TableCopy<S, C> newCopy(M planned, Generation generation) throws SQLException;

    protected abstract HeldChanges<C> newHeldChanges(CopyJournal journal);

    /** Whether the change takes all the table's rows away. */
    protected abstract boolean truncates(C change);

    /** Writes any other change. The snapshot is the copy's, until the log has passed it. */
    protected abstract void apply(M current, TableWriter writer, @Nullable Snapshot<C> snapshot, C change, Stamp stamp);

    /** Throws the failure if it is the connection's or the server's, and not this table's. */
    protected abstract CopyFailure judge(SQLException failure) throws SQLException;

    /** Carries on from the last cut if the table is in it and the log still reaches back to there. */
    void restore(Assignment.Captured captured, boolean logIntact) throws SQLException {
        table = captured.table();
        mapping = captured.memo() == null ? null : fromMemo(captured.memo());
        resumeCopy(logIntact);
        if (table.state() != Table.State.LIVE) {
            return;
        }
        if (!logIntact) {
            invalidate("the source's log no longer reaches back to the last cut");
            return;
        }
        try {
            state = new Following<>(cuts.recover(table.id(), requireNonNull(table.generation())), null);
        } catch (LogLostException e) {
            invalidate(String.valueOf(e.getMessage()));
        }
    }

    private void resumeCopy(boolean logIntact) throws SQLException {
        Generation generation = requireNonNull(table).generation();
        CopyJournal journal = newJournal();
        Checkpoint earlier = journal.recover(cuts.position()).orElse(null);
        if (earlier == null
                || !logIntact
                || table.state() != Table.State.COPYING
                || generation == null
                || generation.id() != earlier.point().generation()) {
            journal.close(false);
            return;
        }
        LOG.info("{} resumes its copy after {} rows", name, earlier.rows());
        mapping = fromMemo(earlier.memo());
        TableCopy<S, C> copy = newCopy(mapping, generation);
        copy.resumeFrom(earlier);
        submit(copy, journal);
    }

    private CopyJournal newJournal() {
        return new CopyJournal(context.scratch(), id(), context.writer().epoch());
    }

    /** The table's id in the catalog, or 0. */
    long id() {
        return table == null ? 0 : table.id();
    }

    public final boolean needsLook() {
        return state instanceof Stale;
    }

    public final boolean refused() {
        return state instanceof Refused;
    }

    /** Acts on the table as the source's catalog now has it. */
    void look(S shape, Orders orders) throws SQLException {
        Generation generation = table == null ? null : table.generation();
        if (Objects.equals(orders.recopy().get(id()), generation == null ? 0 : generation.id())) {
            invalidate("a new copy was asked for");
            mapping = null;
        }
        M known = mapping == null ? mappingOf(shape) : mapping;
        if (shape.refusal() != null) {
            mapping = known.with(shape);
            refuse(new Refused<>(shape.refusal(), true));
            return;
        }
        if (state instanceof Following) {
            outdated(known, shape)
                    .ifPresentOrElse(
                            this::invalidate, () -> remember(updated(requireNonNullElse(mapping, known), shape)));
        } else if (!known.sameStructure(shape) || (state instanceof Refused<S, C> refused && refused.byShape())) {
            leave(new Stale<>());
        }
        if (state instanceof Stale) {
            startCopy(known.with(shape));
        }
    }

    private void remember(M next) {
        if (next.equals(mapping)) {
            return;
        }
        if (state instanceof Following<S, C> following && cuts.isAltered(id())) {
            // The description must not be stored ahead of the schema that it describes.
            cuts.alter(id(), new Alteration(following.writer().schema(), next.notices(), Json.write(next)));
        } else {
            context.catalog().describe(context.writer(), id(), Json.write(next));
        }
        mapping = next;
    }

    /** Whether the source has an id for the table, by which it would be found under another name. */
    protected boolean identified() {
        return false;
    }

    /** The last mapping, whatever the table's state. */
    public final @Nullable M known() {
        return mapping;
    }

    /** The mapping of a table that is in the cuts, and otherwise null. Only such a table can be altered or renamed. */
    public final @Nullable M live() {
        return state instanceof Following<S, C> following && following.snapshot() == null ? mapping : null;
    }

    /**
     * Changes a live table's columns in place, at this point of the log.
     *
     * @param origins one for each column of the next mapping
     * @throws DivergedException if the table needs a new copy instead
     */
    protected final void alter(M next, List<ColumnOrigin> origins) {
        if (!(state instanceof Following<S, C> following) || following.snapshot() != null) {
            throw new DivergedException("its columns changed while it was being copied");
        }
        TableSchema schema = ColumnOrigin.evolve(following.writer().schema(), next.schema(), origins);
        cuts.alter(
                id(),
                new Alteration(
                        context.catalog().evolve(context.writer(), id(), schema), next.notices(), Json.write(next)));
        mapping = next;
        LOG.info("{} is altered in place", name);
    }

    void renamed(TableName next) {
        LOG.info("{} is renamed to {}", name, next);
        name = next;
    }

    private void startCopy(M next) throws SQLException {
        table = context.catalog().startCopy(context.writer(), name, next.schema(), next.notices());
        mapping = next;

        submit(newCopy(next, requireNonNull(table.generation())), newJournal());
    }

    private void submit(TableCopy<S, C> copy, CopyJournal journal) {
        state = new Copying<>(copy, journal, newHeldChanges(journal));
        copies.submit(id(), copy);
    }

    /** A cut at the position is about to be made. */
    void beforeCut(long position) {
        if (state instanceof Copying<S, C> copying) {
            Optional.ofNullable(copying.copy().checkpoint())
                    .ifPresent(latest -> copying.journal().mark(position, latest));
        }
    }

    private void refuse(Refused<S, C> refusal) {
        if (!refusal.equals(state)) {
            LOG.warn("{} is refused: {}", name, refusal.reason());
            table = context.catalog().refuse(context.writer(), name, refusal.reason());
            leave(refusal);
        }
    }

    /** The table needs a new copy. It must be looked at before the next cut. */
    public final void invalidate(String reason) {
        LOG.info("{} will be copied again: {}", name, reason);
        leave(new Stale<>());
    }

    /** The table is gone from the source. */
    void drop() {
        leave(new Stale<>());
        if (table != null) {
            context.catalog().dropTable(context.writer(), table.id());
        }
    }

    /** Lets go of its copy, if it has one, for the next writer to resume. */
    void close() {
        endCopy(true);
    }

    private void endCopy(boolean resumable) {
        if (state instanceof Copying<S, C> copying) {
            copies.remove(id());
            copying.copy().cancel();
            copying.journal().close(resumable);
        }
    }

    private void leave(State<S, C> next) {
        endCopy(false);
        cuts.withdraw(id());
        state = next;
    }

    public final void accept(C change, Stamp stamp) {
        if (state instanceof Copying<S, C> copying && copying.copy().needsLog()) {
            copying.held().add(change);
        } else if (state instanceof Following<S, C> following
                && (following.snapshot() == null || !following.snapshot().saw(change))) {
            try {
                write(following, change, stamp);
            } catch (UnfitColumnException | DivergedException | StreamhouseException e) {
                fail(e);
            }
        }
    }

    private void write(Following<S, C> following, C change, Stamp stamp) {
        if (!truncates(change)) {
            apply(requireNonNull(mapping), following.writer(), following.snapshot(), change, stamp);
            return;
        }
        Generation empty = context.catalog().nextGeneration(context.writer(), id());
        Table old = requireNonNull(table);
        table = new Table(
                old.id(), old.sourceId(), name, old.state(), old.slas(), old.lake(), empty, null, old.notices());
        follow(TableWriter.create(context.hot(), empty, context.writer().epoch()), following.snapshot());
    }

    private void follow(TableWriter writer, @Nullable Snapshot<C> snapshot) {
        state = new Following<>(writer, snapshot);
        if (snapshot == null) {
            cuts.admit(id(), writer);
        }
    }

    /** If the copy has ended, applies the changes held meanwhile. Returns whether it had. Between transactions only. */
    boolean collectCopy() throws SQLException {
        if (!(state instanceof Copying<S, C> copying)
                || !copying.copy().result().isDone()) {
            return false;
        }
        try {
            TableCopy.Result<S, C> result = copying.copy().result().join();
            mapping = requireNonNull(mapping).with(result.shape());
            context.catalog().describe(context.writer(), id(), Json.write(mapping));
            copies.remove(id());
            follow(result.writer(), result.snapshot());
            Stamp stamp =
                    new Stamp(result.snapshot().position(), result.snapshot().timeMicros());
            copying.held().replay(change -> accept(change, stamp));
        } catch (CompletionException e) {
            copyFailed(requireNonNull(e.getCause()));
        } finally {
            // An outage leaves the copy unfinished, for the next writer.
            copying.journal().close(state instanceof Copying);
        }
        return true;
    }

    /** Joins the next cut if the log has passed everything that the copy saw. */
    void catchUp(long position) {
        if (state instanceof Following<S, C> following
                && following.snapshot() != null
                && position >= following.snapshot().position()) {
            follow(following.writer(), null);
        }
    }

    private void copyFailed(Throwable cause) throws SQLException {
        if (cause instanceof SQLException failure) {
            CopyFailure judged = judge(failure);
            if (judged.passing()) {
                invalidate(judged.message());
            } else {
                refuse(new Refused<>("its copy failed: " + judged.message(), false));
            }
        } else if (cause instanceof DivergedException) {
            refuse(new Refused<>(
                    "two of its rows have the same key, so its unique index is damaged. Remove one of them and rebuild the index",
                    false));
        } else {
            fail(cause instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(cause));
        }
    }

    /** Settles a fault of this one table, and passes on any other. */
    private void fail(RuntimeException fault) {
        if (fault instanceof UnfitColumnException unfit) {
            mapping = requireNonNull(mapping).with(unfit);
        } else if (fault instanceof StreamhouseException known && known.code() == ErrorCode.REQUEST_TOO_LARGE) {
            refuse(new Refused<>(StreamhouseException.describe(known), false));
            return;
        } else if (!(fault instanceof DivergedException
                || fault instanceof TableCopy.Overtaken
                || fault instanceof LogLostException)) {
            throw fault;
        }
        invalidate(String.valueOf(fault.getMessage()));
    }
}
