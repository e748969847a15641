package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Capture;
import io.streamhouse.connectors.cdc.capture.Copies;
import io.streamhouse.connectors.cdc.capture.CopyJournal;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.Snapshot;
import io.streamhouse.connectors.cdc.capture.UnfitColumnException;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.log.PgOutput;
import io.streamhouse.connectors.cdc.postgres.shape.ShapeChange;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.DivergedException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One Postgres table on its way from the source. */
final class PostgresCapture extends Capture<TableShape, RowMapping, LoggedChange> {
    /** A table or column that is gone, a deadlock, a cancelled statement, a table that was published meanwhile. */
    private static final Set<String> PASSING_STATES =
            Set.of("42P01", "42703", "3F000", "40P01", "57014", "42710", "23505");

    private static final String UNCERTAIN =
            "columns were dropped and added among its writes, and the log does not say which is which";

    private static final int VISIBILITY_TRIES = 100;

    private final IngestContext context;
    private final CutWriter cuts;
    private final PostgresUrl url;
    private final Link link;
    private Message.@Nullable Relation matched;

    /** A later shape, which the table takes when the log has reached it. */
    private @Nullable Sighting ahead;

    /** The transaction that last described the table's columns, until a look that saw it has agreed. */
    private Message.@Nullable Begin unconfirmed;

    PostgresCapture(IngestContext context, CutWriter cuts, Copies copies, TableName name, PostgresUrl url, Link link) {
        super(context, cuts, copies, name);
        this.context = context;
        this.cuts = cuts;
        this.url = url;
        this.link = link;
    }

    @Override
    protected RowMapping mappingOf(TableShape shape) {
        return RowMapping.of(shape);
    }

    @Override
    protected RowMapping fromMemo(String memo) {
        return RowMapping.fromMemo(memo);
    }

    @Override
    protected Optional<String> outdated(RowMapping known, TableShape now) throws SQLException {
        try {
            if (live() == null) {
                known.shape().outdatedBy(now).ifPresent(PostgresCapture::diverge);
            }
            ShapeChange change = requireInPlace(known.shape(), now);
            if (live() == null || !change.changesColumns()) {
                ahead = null;
            } else if (ahead == null || new ShapeChange(ahead.shape(), now).changesColumns()) {
                ahead = sight(known.shape());
            } else if (cuts.position() >= ahead.position()) {
                alterTo(known, now, ahead);
                ahead = null;
            }
            return Optional.empty();
        } catch (DivergedException | UnfitColumnException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    @Override
    protected RowMapping updated(RowMapping known, TableShape now) {
        return ahead == null ? known.with(now) : known;
    }

    /** The position that the log must pass for the table to take the shape that the catalog has shown, or 0. */
    long awaitedPosition() {
        return ahead == null || live() == null ? 0 : ahead.position();
    }

    @Override
    protected boolean identified() {
        return known() != null;
    }

    OptionalLong liveOid() {
        RowMapping mapping = live();
        return mapping == null
                ? OptionalLong.empty()
                : OptionalLong.of(mapping.shape().oid());
    }

    /** A look has ended that began after this snapshot. */
    void lookedAfter(CopySnapshot snapshot) {
        if (unconfirmed != null && snapshot.saw(unconfirmed)) {
            unconfirmed = null;
        }
    }

    /** Before a change is accepted: gives a live table the columns that the log says it has from here on. */
    @SuppressWarnings("ReferenceEquality") // Each relation message is compared once, not for every row.
    void expect(Message.Begin transaction, Message.Relation relation) throws SQLException {
        if (relation == matched) {
            return;
        }
        RowMapping known = live();
        if (known != null) {
            awaitVisible(transaction);
        }
        if (known != null && !known.matches(relation)) {
            try {
                Sighting sighting = sight(known.shape());
                TableShape logged = new ShapeChange(known.shape(), sighting.shape())
                        .at(relation.fields())
                        .orElseThrow(() -> new DivergedException(UNCERTAIN));
                alterTo(known, logged, sighting);
            } catch (DivergedException | UnfitColumnException e) {
                invalidate(String.valueOf(e.getMessage()));
            }
        }
        unconfirmed = transaction;
    }

    /** A commit is in the log a moment before the catalog shows its DDL. Giving up only risks a needless copy. */
    private void awaitVisible(Message.Begin transaction) throws SQLException {
        for (int tries = 0; tries < VISIBILITY_TRIES && !CopySnapshot.take(link).saw(transaction); tries++) {
            link.execute("SELECT pg_sleep(0.01)");
        }
    }

    private Sighting sight(TableShape known) throws SQLException {
        Sighting sighting = Sighting.take(link, context.source().handle(), known);
        requireInPlace(known, sighting.shape());
        return sighting;
    }

    private void alterTo(RowMapping known, TableShape shape, Sighting sighting) {
        RowMapping next = known.with(shape);
        // A table without a key outlasts a column that came and went, or is generated.
        if (!known.shape().sameColumns(shape)) {
            alter(next, next.origins(known, sighting.initials()));
            matched = null;
        }
    }

    private ShapeChange requireInPlace(TableShape known, TableShape now) throws SQLException {
        ShapeChange change = new ShapeChange(known, now);
        change.obstacle().ifPresent(PostgresCapture::diverge);
        List<Integer> assumed =
                known.columns().stream().map(TableShape.Attribute::number).toList();
        if (unconfirmed != null && !change.numbersOf(assumed.size()).equals(Optional.of(assumed))) {
            diverge(UNCERTAIN);
        }
        for (TableShape.Partition added : known.partitionsAddedBy(now)) {
            if (mayHaveRows(added)) {
                diverge("partition " + added.name() + " may have come with rows");
            }
        }
        return change;
    }

    private static void diverge(String reason) {
        throw new DivergedException(reason);
    }

    private boolean mayHaveRows(TableShape.Partition partition) throws SQLException {
        try {
            return !link.finds(
                    "SELECT FROM pg_class WHERE oid = to_regclass(?) AND relfilenode = oid AND pg_relation_size(oid) = 0",
                    Link.quote(partition.name()));
        } catch (SQLException e) {
            if (PostgresErrors.isOutage(e)) {
                throw e;
            }
            return true;
        }
    }

    @Override
    protected PostgresCopy newCopy(RowMapping planned, Generation generation) throws SQLException {
        matched = null;
        ahead = null;
        unconfirmed = null;
        PostgresCopy copy = new PostgresCopy(context, url, planned, generation);
        copy.estimate(link);
        return copy;
    }

    @Override
    protected HeldMessages newHeldChanges(CopyJournal journal) {
        return new HeldMessages(journal);
    }

    @Override
    protected boolean truncates(LoggedChange change) {
        return change.message() instanceof Message.Truncate;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Each relation message is compared once, not for every row.
    protected void apply(
            RowMapping current,
            TableWriter writer,
            @Nullable Snapshot<LoggedChange> snapshot,
            LoggedChange change,
            Stamp stamp) {
        if (change.message() instanceof Message.Relation partition) {
            // No look would ever find one that has gone again.
            if (!current.shape().partitions().containsKey(partition.oid())) {
                throw new DivergedException("a partition was written before it was seen empty");
            }
            return;
        }
        if (change.relation() != matched && !current.matches(requireNonNull(change.relation()))) {
            throw new DivergedException("its columns or key changed");
        }
        matched = change.relation();
        Message.Images images = PgOutput.images((Message.Change) change.message());
        if (snapshot instanceof ResumedSnapshot resumed && resumed.last().saw(change)) {
            ChangeApplier.applyAgain(current, writer, images, stamp);
        } else {
            ChangeApplier.apply(current, writer, images, stamp);
        }
    }

    @Override
    protected CopyFailure judge(SQLException failure) throws SQLException {
        if (PostgresErrors.isOutage(failure)) {
            throw failure;
        }
        return new CopyFailure(PostgresErrors.message(failure), PASSING_STATES.contains(PostgresErrors.state(failure)));
    }
}
