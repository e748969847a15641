package io.streamhouse.server.load;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.write.RowSource;
import io.streamhouse.sql.write.TableLoader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads a file that is on this machine: one pass to decide what it holds, and one to write it. */
public final class FileLoad {
    /**
     * What a load did.
     *
     * @param columns those that the file filled
     * @param notes each decision that the user may want to overrule
     */
    public record Report(
            long rows, boolean created, List<Result.Field> columns, List<String> key, List<String> notes) {}

    /** How far a load is: {@code checking}, {@code writing} or {@code committing}, and how much of that is done. */
    public record Status(String phase, int percent) {}

    private final TableLoader tables;
    private final Session session;
    private final TableReference table;
    private final LoadOptions options;
    private volatile Status status = new Status("checking", 0);

    /** Fails at once for a table that cannot be written. */
    public FileLoad(TableLoader tables, Session session, TableReference table, LoadOptions options) {
        this.tables = tables;
        this.session = session;
        this.table = table;
        this.options = options;
        if (tables.schemaOf(session, table).isEmpty() && table.schema() == null) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_NOT_FOUND,
                    "There is no table " + table + ", and a new one needs a schema",
                    "Name it as in --table app." + table + ". The schema is created too if need be.");
        }
    }

    /** May be called from any thread. */
    public Status status() {
        return status;
    }

    /** Writes every row, or fails and writes none. */
    public Report run(Path file, Cancellation cancellation) throws IOException {
        List<String> notes = new ArrayList<>();
        Records.Source source = FileFormats.recognize(file, options, notes::add);
        Survey survey = Survey.of(source, options, fraction -> advance("checking", fraction, cancellation));
        TableSchema existing = tables.schemaOf(session, table).orElse(null);
        if (existing != null && !options.tableOptions().isEmpty()) {
            notes.add("The table exists, so --with was not applied; ALTER TABLE sets its options.");
        }
        LoadPlan plan = LoadPlan.of(survey, existing, options, notes::add);
        List<Column> columns = plan.columns();
        TableLoader.Load load = new TableLoader.Load(
                table,
                columns,
                plan.key(),
                options.tableOptions(),
                !options.insertOnly() && !plan.key().isEmpty(),
                !options.lastWins());
        try (Records records = source.open()) {
            long rows = tables.load(session, load, new Rows(records, plan, cancellation), cancellation);
            return new Report(
                    rows,
                    existing == null,
                    columns.stream()
                            .map(column -> new Result.Field(
                                    column.name(), column.type().sql()))
                            .toList(),
                    plan.key(),
                    notes);
        }
    }

    private void advance(String phase, double fraction, Cancellation cancellation) {
        cancellation.check();
        status = new Status(phase, (int) (100 * fraction));
    }

    private final class Rows implements RowSource {
        private final Records records;
        private final LoadPlan plan;
        private final Cancellation cancellation;
        private long count;
        private long placeBefore;

        Rows(Records records, LoadPlan plan, Cancellation cancellation) {
            this.records = records;
            this.plan = plan;
            this.cancellation = cancellation;
        }

        @Override
        public @Nullable Object @Nullable [] next() {
            @Nullable Object[] cells;
            placeBefore = place();
            try {
                cells = records.next();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (cells == null) {
                advance("committing", 1, cancellation);
                return null;
            }
            if (count++ % Survey.ROWS_PER_REPORT == 0) {
                advance("writing", records.fraction(), cancellation);
            }
            @Nullable Object[] row = new Object[plan.targets().size()];
            for (int index = 0; index < row.length; index++) {
                LoadPlan.Target target = plan.targets().get(index);
                row[index] = convert(target, target.field() < cells.length ? cells[target.field()] : null);
            }
            return row;
        }

        private @Nullable Object convert(LoadPlan.Target target, @Nullable Object cell) {
            try {
                return target.conversion().apply(cell);
            } catch (Conversion.Misfit e) {
                throw Refusals.invalid(
                        (placeName().equals("line") ? "Line " : "Row ") + place()
                                + (place() == placeBefore ? " (row " + count + ")" : "") + ", column " + target.name()
                                + ": " + Refusals.show(Records.text(requireNonNull(cell))) + " " + e.getMessage(),
                        "Nothing was loaded. Mend the value, or read it as NULL with --null TEXT"
                                + (target.fixed()
                                        ? ". The table's column is "
                                                + target.conversion().type().sql() + "."
                                        : ", or keep the column as text with "
                                                + Refusals.typeOption(target.name(), "VARCHAR") + "."));
            }
        }

        @Override
        public long place() {
            return records.place();
        }

        @Override
        public String placeName() {
            return records.placeName();
        }
    }
}
