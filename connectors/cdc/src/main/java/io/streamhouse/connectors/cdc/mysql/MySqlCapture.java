package io.streamhouse.connectors.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Capture;
import io.streamhouse.connectors.cdc.capture.Copies;
import io.streamhouse.connectors.cdc.capture.CopyJournal;
import io.streamhouse.connectors.cdc.capture.HeldChanges;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.Snapshot;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.log.RowImages;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.DivergedException;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One MySQL table on its way from the source. */
final class MySqlCapture extends Capture<MySqlShape, MySqlMapping, TableChange> {
    /** A database, column, table or index that is gone, a lock's timeout, a deadlock, a killed statement, a table altered meanwhile. */
    private static final Set<Integer> PASSING_ERRORS = Set.of(1049, 1054, 1146, 1176, 1205, 1213, 1317, 1412);

    private final IngestContext context;
    private final MySqlServer server;
    private final MySqlLink link;
    private @Nullable MySqlCopy copy;

    private @Nullable RowConverter converter;
    private byte @Nullable [] matched;
    private @Nullable ColumnChanges altering;
    private long alteredUpTo;

    MySqlCapture(
            IngestContext context, CutWriter cuts, Copies copies, TableName name, MySqlServer server, MySqlLink link) {
        super(context, cuts, copies, name);
        this.context = context;
        this.server = server;
        this.link = link;
    }

    @Override
    protected MySqlMapping mappingOf(MySqlShape shape) {
        return MySqlMapping.of(shape, Map.of());
    }

    @Override
    protected MySqlMapping fromMemo(String memo) {
        return MySqlMapping.fromMemo(memo);
    }

    @Override
    protected Optional<String> outdated(MySqlMapping known, MySqlShape now) {
        return known.sameStructure(now) ? Optional.empty() : Optional.of("its columns or keys changed");
    }

    @Override
    protected MySqlCopy newCopy(MySqlMapping planned, Generation generation) {
        copy = new MySqlCopy(context, server, planned, generation, copy);
        altering = null;
        return copy;
    }

    @Override
    protected HeldChanges<TableChange> newHeldChanges(CopyJournal journal) {
        return new HeldEvents(journal::append, journal::replay, requireNonNull(copy)::held);
    }

    @Override
    protected boolean truncates(TableChange change) {
        return change instanceof TableChange.Truncate;
    }

    @Override
    protected void apply(
            MySqlMapping current,
            TableWriter writer,
            @Nullable Snapshot<TableChange> snapshot,
            TableChange change,
            Stamp stamp) {
        if (change instanceof TableChange.Rows rows) {
            // A table without a key has no changes between its snapshot's bounds but those that it did not see.
            boolean again = snapshot instanceof ReadView view
                    && view.mayHaveSeen(change)
                    && !current.shape().key().isEmpty();
            RowConverter values = converter(altered(current), rows.table());
            RowImages.split(
                    rows.table(),
                    rows.rows(),
                    (before, after) -> write(
                            writer,
                            before == null ? null : values.logged(before),
                            after == null ? null : values.logged(after),
                            again,
                            stamp));
        } else if (change instanceof TableChange.Unlogged unlogged) {
            if (snapshot != null) {
                requireNonNull(copy).overtakenBy(unlogged);
            }
            throw new DivergedException(unlogged.reason());
        } else if (change instanceof TableChange.Alter alter) {
            note(current, alter);
        } else {
            altered(current);
        }
    }

    /** No cut may fall before this position, since the table may yet turn out to have been altered wrongly. */
    long unsettledUpTo() {
        return live() == null ? 0 : altering == null ? alteredUpTo : altering.position();
    }

    private void note(MySqlMapping current, TableChange.Alter change) {
        if (live() == null || change.position() <= alteredUpTo) {
            throw new DivergedException("it was altered again before the last change was followed");
        }
        altering = altering == null ? new ColumnChanges(current, server, link) : altering;
        try {
            altering.add(change.statement());
        } catch (SQLException e) {
            // An outage shows again at the look that comes before the next cut.
            throw new DivergedException("it was altered, and " + MySqlErrors.message(e));
        }
    }

    /** Carries out the statements that were noted, and returns the mapping from here on. */
    private MySqlMapping altered(MySqlMapping current) {
        if (altering == null) {
            return current;
        }
        ColumnChanges.Plan plan = altering.plan();
        alteredUpTo = altering.position();
        altering = null;
        alter(plan.mapping(), plan.origins());
        return plan.mapping();
    }

    @SuppressWarnings("ReferenceEquality") // A mapping is compared once, not for every event.
    private RowConverter converter(MySqlMapping current, TableMap table) {
        if (converter == null || converter.mapping() != current) {
            converter = new RowConverter(current, server);
            matched = null;
        }
        if (!Arrays.equals(matched, table.bytes()) && !converter.matches(table)) {
            throw new DivergedException("the log's rows have other columns");
        }
        matched = table.bytes();
        return converter;
    }

    /** {@code again} says that the table may have the change already, or a later one. */
    private static void write(
            TableWriter writer,
            @Nullable Object @Nullable [] before,
            @Nullable Object @Nullable [] after,
            boolean again,
            Stamp stamp) {
        if (again) {
            if (before != null) {
                writer.erase(before, stamp);
            }
            if (after != null) {
                writer.put(after, stamp);
            }
        } else if (before == null) {
            writer.insert(requireNonNull(after), stamp);
        } else if (after == null) {
            writer.delete(before, stamp);
        } else {
            writer.update(before, after, stamp);
        }
    }

    @Override
    protected CopyFailure judge(SQLException failure) throws SQLException {
        if (MySqlErrors.isOutage(failure)) {
            throw failure;
        }
        return new CopyFailure(MySqlErrors.message(failure), PASSING_ERRORS.contains(failure.getErrorCode()));
    }
}
