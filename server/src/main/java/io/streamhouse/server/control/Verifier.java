package io.streamhouse.server.control;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.Connectors;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.verify.Bracket;
import io.streamhouse.connectors.cdc.verify.Comparison;
import io.streamhouse.connectors.cdc.verify.TableReader;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.row.Version;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** VERIFY: compares what a query reads of each table with a snapshot of its source. */
public final class Verifier {
    private static final long MEMORY_BYTES = 32L << 20;
    private static final int AT_ONCE = 4;

    /** A table that is altered while it is compared is compared afresh, this many times in all. */
    private static final int ATTEMPTS = 3;

    private enum State {
        EQUAL,
        DIFFERS,
        COPYING,
        REFUSED,
        UNVERIFIED
    }

    private record Verdict(
            TableName name,
            State state,
            Comparison.@Nullable Outcome outcome,
            @Nullable String error) {}

    private final Catalog catalog;
    private final HotStore hot;
    private final Supplier<SqlService> queries;
    private final Egress egress;
    private final Path scratch;
    private final Semaphore places = new Semaphore(AT_ONCE);

    public Verifier(Catalog catalog, HotStore hot, Supplier<SqlService> queries, Egress egress, Path scratch) {
        this.egress = egress;
        this.catalog = catalog;
        this.hot = hot;
        this.queries = queries;
        this.scratch = scratch;
    }

    Result verifySource(Principal principal, String name, Cancellation cancellation) {
        return verify(principal, catalog.sources().get(principal, name), table -> true, cancellation);
    }

    Result verifyTable(Principal principal, Table table, Cancellation cancellation) {
        return verify(
                principal, catalog.store().image().sourceOf(table), each -> each.id() == table.id(), cancellation);
    }

    private Result verify(
            Principal principal, SourceRecord source, Predicate<Table> wanted, Cancellation cancellation) {
        TableReader reader = Connectors.of(source.spec().kind(), egress)
                .tableReader(
                        source.spec(),
                        () -> Optional.ofNullable(
                                catalog.store().image().cut(source.id()).bookmark()));
        if (!places.tryAcquire()) {
            throw new StreamhouseException(
                    ErrorCode.TOO_MANY_QUERIES,
                    AT_ONCE + " VERIFY statements are already running",
                    "Try again when one has finished.");
        }
        try {
            Run run = new Run(principal, source, reader, cancellation);
            Rows rows = new Rows("table_name, source_rows BIGINT, replica_rows BIGINT, differing_rows BIGINT,"
                    + " schema_name, state, differing_keys VARCHAR[], error");
            run.catchUp().tablesOf(source.id()).stream()
                    .map(TableRecord::table)
                    .filter(wanted)
                    .sorted(SystemTables.BY_NAME)
                    .forEachOrdered(table -> run.verdict(table.id()).ifPresent(verdict -> add(rows, verdict)));
            return Result.of(rows.build());
        } finally {
            places.release();
        }
    }

    private static void add(Rows rows, Verdict verdict) {
        TableName name = verdict.name();
        Comparison.Outcome found = verdict.outcome();
        rows.add(
                name.table(),
                found == null ? null : found.sourceRows(),
                found == null ? null : found.replicaRows(),
                found == null ? null : found.differingRows(),
                name.schema(),
                verdict.state(),
                found == null ? null : found.keys(),
                verdict.error());
    }

    /** One statement. */
    private final class Run {
        private final Principal principal;
        private final SourceRecord source;
        private final TableReader reader;
        private final Cancellation cancellation;

        Run(Principal principal, SourceRecord source, TableReader reader, Cancellation cancellation) {
            this.principal = principal;
            this.source = source;
            this.reader = reader;
            this.cancellation = cancellation;
        }

        Image catchUp() {
            return catalog.syncs().catchUp(principal, source.name(), cancellation::check);
        }

        /** Empty if the table has been dropped. */
        Optional<Verdict> verdict(long tableId) {
            String obstacle = null;
            for (int attempt = 0; ; attempt++) {
                TableRecord record = catalog.store().image().tables().get(tableId);
                if (record == null) {
                    return Optional.empty();
                }
                Table table = record.table();
                if (table.state() != Table.State.LIVE) {
                    State state = table.state() == Table.State.COPYING ? State.COPYING : State.REFUSED;
                    return Optional.of(new Verdict(table.name(), state, null, table.error()));
                }
                if (attempt == ATTEMPTS) {
                    return Optional.of(new Verdict(table.name(), State.UNVERIFIED, null, obstacle));
                }
                try {
                    Comparison.Outcome found = compare(table);
                    return Optional.of(new Verdict(
                            table.name(), found.differingRows() == 0 ? State.EQUAL : State.DIFFERS, found, null));
                } catch (TableReader.Changed | LogLostException e) {
                    obstacle = e.getMessage();
                    catchUp();
                }
            }
        }

        private Comparison.Outcome compare(Table table) {
            try (Result replica = reading(() -> queries.get().readTable(principal, table.name(), cancellation))) {
                ReadPlan plan = replica.plans().get(0);
                TableSchema schema = plan.schema();
                List<Column> columns = schema.visibleColumns();
                try (Comparison comparison = new Comparison(
                        columns.stream().map(Column::name).toList(),
                        schema.keyless() ? List.of() : schema.key(),
                        scratch,
                        MEMORY_BYTES)) {
                    reading(() -> {
                        for (@Nullable Object[] row = replica.next(); row != null; row = replica.next()) {
                            comparison.replicaRow(row);
                        }
                        return replica;
                    });
                    Bracket bracket = reader.read(
                            table.name(),
                            columns,
                            row -> comparison.sourceRow(present(columns, row)),
                            cancellation::check);
                    addChanges(table, plan, columns, comparison);
                    return comparison.finish(bracket, cancellation::check);
                }
            }
        }

        /** A table that cannot be read is that table's result, and no failure of the statement. */
        private Result reading(Supplier<Result> read) {
            try {
                return read.get();
            } catch (StreamhouseException e) {
                cancellation.check();
                throw new TableReader.Changed(StreamhouseException.describe(e));
            }
        }

        /** Those from the plan's cut to one that lies after the source's snapshot. */
        private void addChanges(Table table, ReadPlan plan, List<Column> columns, Comparison comparison) {
            ReadPlan.Tail tail = requireNonNull(plan.tail());
            Image image = catchUp();
            TableRecord now = image.tables().get(table.id());
            TablePoint point = image.cut(source.id()).cut().tables().get(table.id());
            // Both sides were read by name, which a swap gives to another table.
            if (now == null
                    || point == null
                    || !now.table().name().equals(table.name())
                    || !tail.generation().equals(now.table().generation())) {
                throw new TableReader.Changed("it was altered, renamed, emptied or copied again while it was compared");
            }
            Changelog.read(hot.table(tail.generation()), tail.to().offset(), point, change -> {
                Version before = change.before();
                Version after = change.after();
                comparison.replicaChange(
                        after.position(),
                        before == null || before.tombstone() ? null : present(columns, before.values()),
                        after.tombstone() ? null : present(columns, after.values()));
            });
        }

        private @Nullable Object[] present(List<Column> columns, @Nullable Object[] row) {
            cancellation.check();
            @Nullable Object[] shown = new Object[columns.size()];
            Arrays.setAll(
                    shown,
                    index -> row[index] instanceof String text
                            ? text
                            : Result.present(columns.get(index).type(), row[index]));
            return shown;
        }
    }
}
