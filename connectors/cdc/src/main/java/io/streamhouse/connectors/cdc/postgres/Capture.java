package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.log.PgOutput;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.DivergedException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.LogLostException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table on its way from the source: refused, being copied, or following the log. For the log's thread alone. */
final class Capture {
    private static final Logger LOG = LoggerFactory.getLogger(Capture.class);
    /** A table or column that is gone, a deadlock, a cancelled statement, a table that was published meanwhile. */
    private static final Set<String> PASSING_STATES =
            Set.of("42P01", "42703", "3F000", "40P01", "57014", "42710", "23505");

    private sealed interface State {}

    /** Has no rows that can be trusted. The next look at the source's catalog settles what becomes of it. */
    private record Stale() implements State {}

    /** If the refusal is not the shape's own, it stands until the table is altered or a copy is asked for. */
    private record Refused(String reason, boolean byShape) implements State {}

    private record Copying(TableCopy copy, HeldChanges held) implements State {}

    /** Until the log has passed the copy's snapshot, the table is in no cut, and skips what the snapshot saw. */
    private record Following(TableWriter writer, @Nullable CopySnapshot snapshot) implements State {}

    private final IngestContext context;
    private final CutWriter cuts;
    private final Copies copies;
    private final TableName name;
    private State state = new Stale();
    private @Nullable Table table;
    private @Nullable RowMapping mapping;
    private Message.@Nullable Relation matched;

    /** A table that the catalog does not have yet. */
    Capture(IngestContext context, CutWriter cuts, Copies copies, TableName name) {
        this.context = context;
        this.cuts = cuts;
        this.copies = copies;
        this.name = name;
    }

    /** Carries on from the last cut if the table is in it and the log still reaches back to there. */
    void restore(Assignment.Captured captured, boolean logIntact) {
        table = captured.table();
        mapping = captured.memo() == null ? null : RowMapping.fromMemo(captured.memo());
        if (table.state() != Table.State.LIVE) {
            return;
        }
        if (!logIntact) {
            invalidate("the source's log no longer reaches back to the last cut");
            return;
        }
        try {
            state = new Following(cuts.recover(table.id(), requireNonNull(table.generation())), null);
        } catch (LogLostException e) {
            invalidate(String.valueOf(e.getMessage()));
        }
    }

    /** The table's id in the catalog, or 0. */
    long id() {
        return table == null ? 0 : table.id();
    }

    boolean needsLook() {
        return state instanceof Stale;
    }

    boolean published() {
        return !(state instanceof Refused);
    }

    /** Acts on the table as the source's catalog now has it. */
    void look(TableShape shape, Link link, Orders orders) throws SQLException {
        Generation generation = table == null ? null : table.generation();
        if (Objects.equals(orders.recopy().get(id()), generation == null ? 0 : generation.id())) {
            invalidate("a new copy was asked for");
            mapping = null;
        }
        RowMapping known = mapping == null ? RowMapping.of(shape) : mapping;
        if (shape.refusal() != null) {
            mapping = known.with(shape);
            refuse(new Refused(shape.refusal(), true));
            return;
        }
        if (state instanceof Following) {
            outdated(known.shape(), shape, link).ifPresentOrElse(this::invalidate, () -> remember(known.with(shape)));
        } else if (!known.shape().sameStructure(shape) || (state instanceof Refused refused && refused.byShape())) {
            leave(new Stale());
        }
        if (state instanceof Stale) {
            startCopy(known.with(shape), link);
        }
    }

    private static Optional<String> outdated(TableShape known, TableShape now, Link link) throws SQLException {
        Optional<String> reason = known.outdatedBy(now);
        for (TableShape.Partition added : known.partitionsAddedBy(now)) {
            if (reason.isEmpty() && mayHaveRows(added, link)) {
                reason = Optional.of("partition " + added.name() + " may have come with rows");
            }
        }
        return reason;
    }

    private static boolean mayHaveRows(TableShape.Partition partition, Link link) throws SQLException {
        try {
            return link.finds("SELECT FROM ONLY " + Link.quote(partition.name()) + " LIMIT 1");
        } catch (SQLException e) {
            if (PostgresErrors.isOutage(e)) {
                throw e;
            }
            return true;
        }
    }

    private void remember(RowMapping next) {
        if (!next.equals(mapping)) {
            context.catalog().describe(context.writer(), id(), Json.write(next));
            mapping = next;
        }
    }

    private void startCopy(RowMapping next, Link link) throws SQLException {
        table = context.catalog().startCopy(context.writer(), name, next.schema(), next.notices());
        mapping = next;
        matched = null;
        TableCopy copy = new TableCopy(context, next, requireNonNull(table.generation()));
        copy.estimate(link);
        state = new Copying(copy, new HeldChanges(context.scratch()));
        copies.submit(table.id(), copy);
    }

    private void refuse(Refused refusal) {
        if (!refusal.equals(state)) {
            LOG.warn("{} is refused: {}", name, refusal.reason());
            table = context.catalog().refuse(context.writer(), name, refusal.reason());
            leave(refusal);
        }
    }

    /** The table needs a new copy. It must be looked at before the next cut. */
    void invalidate(String reason) {
        LOG.info("{} will be copied again: {}", name, reason);
        leave(new Stale());
    }

    /** The table is gone from the source. */
    void drop() {
        leave(new Stale());
        if (table != null) {
            context.catalog().dropTable(context.writer(), table.id());
        }
    }

    /** Lets go of its copy, if it has one. */
    void close() {
        if (state instanceof Copying copying) {
            copies.remove(id());
            copying.copy().cancel();
            copying.held().close();
        }
    }

    private void leave(State next) {
        close();
        cuts.withdraw(id());
        state = next;
    }

    /** Takes a {@link Message.Change}, with the relation that describes it, or a {@link Message.Truncate}. */
    void accept(Message.Begin transaction, Message.@Nullable Relation relation, Message change, Stamp stamp) {
        if (state instanceof Copying copying && copying.copy().needsLog()) {
            copying.held().add(transaction, relation, change);
        } else if (state instanceof Following following
                && (following.snapshot() == null || !following.snapshot().saw(transaction))) {
            try {
                write(following, relation, change, stamp);
            } catch (RowMapping.Unfit | DivergedException | StreamhouseException e) {
                fail(e);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Each relation message is compared once, not for every row.
    private void write(Following following, Message.@Nullable Relation relation, Message message, Stamp stamp) {
        if (message instanceof Message.Change change) {
            if (relation != matched && !requireNonNull(mapping).matches(requireNonNull(relation))) {
                throw new DivergedException("its columns or key changed");
            }
            matched = relation;
            ChangeApplier.apply(requireNonNull(mapping), following.writer(), PgOutput.images(change), stamp);
            return;
        }
        Generation empty = context.catalog().nextGeneration(context.writer(), id());
        Table old = requireNonNull(table);
        table = new Table(
                old.id(), old.sourceId(), name, old.state(), old.slas(), old.lake(), empty, null, old.notices());
        follow(TableWriter.create(context.hot(), empty, context.writer().epoch()), following.snapshot());
    }

    private void follow(TableWriter writer, @Nullable CopySnapshot snapshot) {
        state = new Following(writer, snapshot);
        if (snapshot == null) {
            cuts.admit(id(), writer);
        }
    }

    /** If the copy has ended, applies the changes held meanwhile. Returns whether it had. Between transactions only. */
    boolean collectCopy() throws SQLException {
        if (!(state instanceof Copying copying) || !copying.copy().result().isDone()) {
            return false;
        }
        try {
            TableCopy.Result result = copying.copy().result().join();
            mapping = requireNonNull(mapping).with(result.shape());
            context.catalog().describe(context.writer(), id(), Json.write(mapping));
            copies.remove(id());
            follow(result.writer(), result.snapshot());
            Stamp stamp =
                    new Stamp(result.snapshot().position(), result.snapshot().timeMicros());
            copying.held().replay((transaction, relation, change) -> accept(transaction, relation, change, stamp));
        } catch (CompletionException e) {
            copyFailed(requireNonNull(e.getCause()));
        } finally {
            copying.held().close();
        }
        return true;
    }

    /** Joins the next cut if the log has passed everything that the copy saw. */
    void catchUp(long position) {
        if (state instanceof Following following
                && following.snapshot() != null
                && position >= following.snapshot().position()) {
            follow(following.writer(), null);
        }
    }

    private void copyFailed(Throwable cause) throws SQLException {
        if (cause instanceof SQLException failure) {
            if (PostgresErrors.isOutage(failure)) {
                throw failure;
            }
            if (PASSING_STATES.contains(PostgresErrors.state(failure))) {
                invalidate(PostgresErrors.message(failure));
            } else {
                refuse(new Refused("its copy failed: " + PostgresErrors.message(failure), false));
            }
        } else if (cause instanceof DivergedException) {
            refuse(new Refused(
                    "two of its rows have the same key, so its unique index is damaged. Remove one of them and REINDEX it",
                    false));
        } else {
            fail(cause instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(cause));
        }
    }

    /** Settles a fault of this one table, and passes on any other. */
    private void fail(RuntimeException fault) {
        if (fault instanceof RowMapping.Unfit unfit) {
            mapping = requireNonNull(mapping).with(unfit);
        } else if (fault instanceof StreamhouseException known && known.code() == ErrorCode.REQUEST_TOO_LARGE) {
            refuse(new Refused(StreamhouseException.describe(known), false));
            return;
        } else if (!(fault instanceof DivergedException || fault instanceof TableCopy.Overtaken)) {
            throw fault;
        }
        invalidate(String.valueOf(fault.getMessage()));
    }
}
