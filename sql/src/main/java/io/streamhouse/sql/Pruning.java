package io.streamhouse.sql;

import io.streamhouse.catalog.table.DataType;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.history.HistoryPlan;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The row groups of a history's files that their statistics rule out. DuckDB skips those, and may skip more, by Bloom
 * filters or by other conditions of the query.
 *
 * @param key a row with the key that the query fixes, if it does
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes the row.
record Pruning(Database database, @Nullable Object @Nullable [] key) {
    /** The column at that place is at most, or else at least, the value. */
    record Bound(int place, boolean atMost, String value) {
        String on(String column) {
            return column + (atMost ? " <= " : " >= ") + value;
        }
    }

    /** The UUIDs of the key, by their places in a stored schema. Paimon keeps them as text, and a cast hides that from DuckDB. */
Map<Integer, String> uuids(HistoryPlan plan, TableSchema stored) { Map<Integer, String> uuids = new HashMap<>();
for (int index : plan.schema().key()) { int place = plan.placeOf(plan.schema().columns().get(index), stored);
if (key != null && place >= 0 && stored.columns().get(place).type() == DataType.Primitive.UUID && key[index] instanceof UUID uuid) { uuids.put(place, uuid.toString()); } }
return uuids; }

String describe(Relation.Scan scan, HistoryPlan plan, List<Bound> times) {
        LakeFiles files = scan.lake();
        LakeSnapshot snapshot = scan.plan().lake();
        if (files == null || snapshot == null || !files.hasLiveRows()) {
            return "no files";
        }
        List<Bound> bounds = new ArrayList<>(times);
        for (int index : plan.schema().key()) {
            int place = plan.placeOf(plan.schema().columns().get(index), snapshot.schema());
            if (key != null && place >= 0) {
                Object value = key[index];
                String literal = value instanceof Number ? value.toString() : SqlText.string(String.valueOf(value));
                bounds.addAll(List.of(new Bound(place, true, literal), new Bound(place, false, literal)));
            }
        }
        StringBuilder passes = new StringBuilder("true");
        for (Bound bound : bounds) {
            String statistic = "TRY_CAST(" + (bound.atMost() ? "stats_min_value" : "stats_max_value") + " AS "
                    + snapshot.schema().columns().get(bound.place()).type().sql() + ")";
            passes.append(" AND (path_in_schema <> " + SqlText.string(files.fileColumn(bound.place())) + " OR coalesce("
                    + bound.on(statistic) + ", true))");
        }
        String query = "SELECT count(DISTINCT file_name) FILTER (passes), count(*) FILTER (passes), count(*),"
                + " coalesce(sum(row_count) FILTER (passes), 0) FROM (SELECT file_name, max(row_group_num_rows) AS row_count,"
                + " bool_and(" + passes + ") AS passes FROM parquet_metadata(" + SqlText.paths(scan.paths())
                + ") GROUP BY file_name, row_group_id)";
        try (Connection connection = database.connect();
                PreparedStatement statement = connection.prepareStatement(query);
                ResultSet counts = statement.executeQuery()) {
            counts.next();
            return "reads " + counts.getLong(1) + " of "
                    + Relation.count(files.files().size(), "file") + ", "
                    + counts.getLong(2) + " of " + Relation.count(counts.getLong(3), "row group") + ", "
                    + counts.getLong(4) + " of " + Relation.count(files.rows(), "row") + "; "
                    + Relation.count(counts.getLong(3) - counts.getLong(2), "row group") + " pruned";
        } catch (SQLException e) {
            throw Failures.unreadable(e);
        }
    }
}
