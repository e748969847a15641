package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Capture;
import io.streamhouse.connectors.cdc.capture.Copies;
import io.streamhouse.connectors.cdc.capture.CopyJournal;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.Snapshot;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.log.PgOutput;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.DivergedException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One Postgres table on its way from the source. */
final class PostgresCapture extends Capture<TableShape, RowMapping, LoggedChange> {
    /** A table or column that is gone, a deadlock, a cancelled statement, a table that was published meanwhile. */
    private static final Set<String> PASSING_STATES =
            Set.of("42P01", "42703", "3F000", "40P01", "57014", "42710", "23505");

    private final IngestContext context;
    private final PostgresUrl url;
    private final Link link;
    private Message.@Nullable Relation matched;

    PostgresCapture(IngestContext context, CutWriter cuts, Copies copies, TableName name, PostgresUrl url, Link link) {
        super(context, cuts, copies, name);
        this.context = context;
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
        Optional<String> reason = known.shape().outdatedBy(now);
        for (TableShape.Partition added : known.shape().partitionsAddedBy(now)) {
            if (reason.isEmpty() && mayHaveRows(added)) {
                reason = Optional.of("partition " + added.name() + " may have come with rows");
            }
        }
        return reason;
    }

    /** Also if it is empty by now: rows that the log has yet to bring may have gone unlogged. A file is first named by its oid. */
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
