package io.streamhouse.sql;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the row groups of a history's files that their statistics rule out. DuckDB skips those, and may skip more, by Bloom filters
 * or by other conditions of the query.
 *
 * @param key a row with the key that the query fixes, if it does
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes the row.
record Pruning(
        Database database, HistoryPlan plan, @Nullable Object @Nullable [] key) {
    /** The column at that place is at most, or else at least, the value. */
    record Bound(int place, boolean atMost, String value) {
        String on(String column) {
            return column + (atMost ? " <= " : " >= ") + value;
        }
    }

    private record RowGroup(Path file, long firstRow, long rows, boolean needed) {}

    /**
     * The rows worth reading of each file that has some, or null if DuckDB finds them by itself. It does not for a UUID: version 1.5
     * ignores their statistics, and Paimon's are text behind a cast.
     */
    @Nullable
    Map<Path, LakeFiles.Span> spans(Relation.Scan scan, List<Bound> times) throws SQLException {
        if (key == null || Stream.of(key).noneMatch(UUID.class::isInstance)) {
            return null;
        }
        return rowGroups(scan, withKey(times, scan, DataType.Primitive.UUID::equals)).stream()
                .filter(RowGroup::needed)
                .collect(Collectors.toMap(
                        RowGroup::file,
                        group -> new LakeFiles.Span(group.firstRow(), group.firstRow() + group.rows()),
                        (first, later) -> new LakeFiles.Span(first.from(), later.to())));
    }

    /** For EXPLAIN. */
    String describe(Relation.Scan scan, List<Bound> times) {
        List<RowGroup> all;
        try {
            all = rowGroups(scan, withKey(times, scan, type -> true));
        } catch (SQLException e) {
            throw Failures.unreadable(e);
        }
        List<RowGroup> needed = all.stream().filter(RowGroup::needed).toList();
        return all.isEmpty()
                ? "no files"
                : "reads " + needed.stream().map(RowGroup::file).distinct().count() + " of "
                        + Relation.count(scan.paths().size(), "file") + ", " + needed.size() + " of "
                        + Relation.count(all.size(), "row group") + ", "
                        + needed.stream().mapToLong(RowGroup::rows).sum() + " of "
                        + Relation.count(all.stream().mapToLong(RowGroup::rows).sum(), "row") + "; "
                        + Relation.count(all.size() - needed.size(), "row group") + " pruned";
    }

    private List<RowGroup> rowGroups(Relation.Scan scan, List<Bound> bounds) throws SQLException {
        LakeFiles files = scan.lake();
        LakeSnapshot snapshot = scan.plan().lake();
        if (files == null || snapshot == null || !files.hasLiveRows()) {
            return List.of();
        }

        StringBuilder needed = new StringBuilder("true");
        for (Bound bound : bounds) {
            String statistic = "TRY_CAST(" + (bound.atMost() ? "stats_min_value" : "stats_max_value") + " AS "
                    + snapshot.schema().columns().get(bound.place()).type().sql() + ")";
            needed.append(
                    " AND coalesce(NOT (" + files.inFooter(bound.place()) + ") OR " + bound.on(statistic) + ", true)");
        }
        String query = """
                SELECT chunk.file_name, max(row_group_num_rows), bool_and(%1$s) FROM parquet_metadata(%2$s) AS chunk
                LEFT JOIN parquet_schema(%2$s) AS field ON field.file_name = chunk.file_name AND field.name = path_in_schema
                GROUP BY chunk.file_name, row_group_id ORDER BY row_group_id""".formatted(needed, SqlText.paths(scan.paths()));
        List<RowGroup> groups = new ArrayList<>();
        Map<Path, Long> ends = new HashMap<>();
        try (Connection connection = database.connect();
                PreparedStatement statement = connection.prepareStatement(query);
                ResultSet found = statement.executeQuery()) {
            while (found.next()) {
                Path file = Path.of(found.getString(1));
                long rows = found.getLong(2);
                groups.add(new RowGroup(file, ends.merge(file, rows, Long::sum) - rows, rows, found.getBoolean(3)));
            }
        }
        return groups;
    }

    private List<Bound> withKey(List<Bound> times, Relation.Scan scan, Predicate<DataType> types) {
        LakeSnapshot snapshot = scan.plan().lake();
        TableSchema stored = snapshot == null ? plan.schema() : snapshot.schema();
        List<Bound> bounds = new ArrayList<>(times);
        for (int index : plan.schema().key()) {
            int place = plan.placeOf(plan.schema().columns().get(index), stored);
            if (key != null
                    && place >= 0
                    && types.test(stored.columns().get(place).type())) {
                Object value = key[index];
                String literal = value instanceof Number ? value.toString() : SqlText.string(String.valueOf(value));
                bounds.addAll(List.of(new Bound(place, true, literal), new Bound(place, false, literal)));
            }
        }
        return bounds;
    }
}
