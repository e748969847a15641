package io.streamhouse.sql;

import static io.streamhouse.sql.temporal.VersionQueries.ARRIVAL;
import static io.streamhouse.sql.temporal.VersionQueries.FROM;
import static io.streamhouse.sql.temporal.VersionQueries.LAST_MICROS;
import static io.streamhouse.sql.temporal.VersionQueries.OPEN;
import static io.streamhouse.sql.temporal.VersionQueries.TO;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.temporal.Ask;
import io.streamhouse.sql.temporal.ShownTypes;
import io.streamhouse.sql.temporal.VersionQueries;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's versions, put together as its {@link HistoryPlan} says, in the shape that one mention asks for. */
record Versions(HistoryPlan plan, Ask ask, Policy policy, List<Scan> volumes, List<Loaded> stretches, Pruning pruning)
        implements Relation {
    /** Leaves room for a stretch's offsets in one number that orders all versions by their arrival. */
    private static final long ARRIVALS_PER_PART = 1L << 50;

    /**
     * A stretch, ready to be read.
     *
     * @param replaced null if its part of the changelog is empty
     */
    record Loaded(
            Stretch stretch,
            @Nullable TailTable replaced,
            @Nullable Scan rows) {
        OffsetRange range() {
            return new OffsetRange(
                    stretch.changes().from(), stretch.changes().to().offset());
        }
    }

    @Override
    public String query(Worker worker) throws SQLException {
        List<String> parts = new ArrayList<>();
        for (Scan volume : volumes) {
            LakeFiles files = volume.lake();
            if (files != null && files.hasLiveRows()) {
                TableSchema schema = volume.plan().schema();
                String from = StoredRows.column(VersionSchema.VALID_FROM);
                String to = StoredRows.column(VersionSchema.VALID_TO);
                parts.add(select(schema, VersionSchema.FIRST_COLUMN, worker)
                        + period(VersionQueries.micros(from), VersionQueries.micros(to), parts.size(), "0")
                        + " FROM ("
                        + files.liveRows(schema.columns(), pruning.spans(volume, bounds()), volume.paths(), worker)
                        + ") WHERE true"
                        + bounds().stream()
                                .map(bound -> " AND " + bound.on(StoredRows.column(bound.place())))
                                .collect(Collectors.joining()));
            }
        }
        for (Loaded loaded : stretches) {
            if (loaded.replaced() != null) {
                parts.add(select(loaded.stretch().changes().generation().schema(), 0, worker)
                        + period("least(micros, " + LAST_MICROS + ")", "end_micros", parts.size(), "log_offset")
                        + " FROM (" + loaded.replaced().changes(loaded.range()) + ")");
            }
            if (loaded.rows() != null && !loaded.rows().isEmpty()) {
                parts.add(lastRows(loaded.stretch(), loaded.rows(), parts.size(), worker));
            }
        }
        if (parts.isEmpty()) {
            parts.add(select(null, 0, worker) + period("CAST(0 AS BIGINT)", "0", 0, "0"));
        }
        String arrived = String.join(" UNION ALL ", parts);
        String settled = plan.eventTime() == null ? arrived : VersionQueries.inEventOrder(arrived, plan.schema());
        long kept = Math.max(plan.kept().fromMicros(), -OPEN);
        return ask.view(
                allowed("SELECT * FROM (" + settled + ") WHERE " + FROM + " < " + TO + " AND " + TO + " >= " + kept),
                plan);
    }

    /** Each version passes the filters or not by its own values, so a row may seem to be inserted and deleted as it changes. */
    private String allowed(String versions) {
        PolicyQueries queries = new PolicyQueries(policy, plan.schema(), column -> ShownTypes.of(plan, column), true);
        String kept = queries.sealed(queries.filtered(versions));
        return queries.masked(
                plan.eventTime() == null || policy.filters().isEmpty()
                        ? kept
                        : VersionQueries.followedAnew(kept, plan.schema()));
    }

    @Override
    public boolean hides() {
        return policy.restricts();
    }

    @Override
    public boolean skipsVersions() {
        return true;
    }

    @Override
    public List<String> explain() {
        List<String> lines = new ArrayList<>();
        lines.add(plan.table().name() + ": " + ask.describe() + ", cut at "
                + ValueText.timestamp(plan.asOfMicros(), "Z"));
        if (hides()) {
            return PolicyQueries.explain(lines.get(0), policy);
        }
        for (Scan volume : volumes) {
            lines.add("  history: " + pruning.describe(volume, bounds()));
        }
        for (Loaded loaded : stretches) {
            if (loaded.replaced() != null) {
                lines.add("  replaced versions: changelog offsets "
                        + loaded.range().from() + " to " + loaded.range().to());
            }
            Scan rows = loaded.rows();
            if (rows != null) {
                lines.add("  last rows: " + pruning.describe(rows, List.of()));
                lines.add(rows.explainTail());
            }
        }
        return lines;
    }

    /** What a volume's own columns must satisfy, which lets DuckDB skip row groups by their statistics. */
    private List<Pruning.Bound> bounds() {
        Long first = ask.request().fromMicros();
        Long last = ask.request().toMicros();
        if (first == null || last == null || Math.abs(first) >= LAST_MICROS || Math.abs(last) >= LAST_MICROS) {
            return List.of();
        }
        Pruning.Bound begun = new Pruning.Bound(VersionSchema.VALID_FROM, true, "make_timestamptz(" + last + ")");
        if (plan.eventTime() == null) {
            return List.of(begun, new Pruning.Bound(VersionSchema.VALID_TO, false, "make_timestamptz(" + first + ")"));
        }
        // A later version says when an earlier one ended, which matters unless only the rows are shown.
        return ask.showsPeriod() ? List.of() : List.of(begun);
    }

    private String lastRows(Stretch stretch, Scan rows, int part, Worker worker) throws SQLException {
        TableSchema schema = rows.plan().schema();
        Long end = stretch.endMicros();
        Integer eventTime = eventTimeIn(plan, schema);
        String from = eventTime == null
                ? "greatest(" + StoredRows.column(schema.columns().size()) + ", "
                        + Math.max(stretch.startMicros(), -OPEN) + ")"
                : VersionQueries.micros(StoredRows.column(eventTime));
        String to =
                end == null ? "NULL" : eventTime == null ? end.toString() : "greatest(" + end + ", " + from + " + 1)";
        return select(schema, 0, worker) + period(from, to, part, "0") + " FROM ("
                + rows.timedRows(pruning.spans(rows, List.of()), worker) + ")";
    }

    /** The place of the event time in one of the table's schemas, if it has one. */
    static @Nullable Integer eventTimeIn(HistoryPlan plan, TableSchema schema) {
        Integer present = plan.eventTime();
        int place = present == null ? -1 : plan.placeOf(plan.schema().columns().get(present), schema);
        return place < 0 ? null : place;
    }

    /** The present columns, from stored ones of which the table's own start at the given place. */
    private String select(@Nullable TableSchema stored, int firstPlace, Worker worker) throws SQLException {
        StringBuilder selection = new StringBuilder("SELECT ");
        List<Column> columns = plan.schema().columns();
        for (int index = 0; index < columns.size(); index++) {
            Column column = columns.get(index);
            int place = stored == null ? -1 : plan.placeOf(column, stored);
            String value = place < firstPlace ? LakeFiles.initial(column, worker) : StoredRows.column(place);
            selection.append("CAST(" + value + " AS "
                    + ShownTypes.of(plan, column).sql() + ") AS " + VersionQueries.column(index) + ", ");
        }
        return selection.toString();
    }

    private String period(String from, String to, int part, String offset) {
        return from + " AS " + FROM + ", coalesce(" + to + ", " + OPEN + ") AS " + TO
                + (plan.eventTime() == null
                        ? ""
                        : ", CAST(" + part * ARRIVALS_PER_PART + " AS BIGINT) + " + offset + " AS " + ARRIVAL);
    }
}
