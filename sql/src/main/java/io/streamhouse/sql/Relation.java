package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.storage.lake.LakeScan;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that one table's name stands for in a query. */
sealed interface Relation {
    /** A DuckDB query for them, valid until the worker's query ends. */
    String query(Worker worker) throws SQLException;

    /** For EXPLAIN: the table, then a line for each thing that is read. */
    List<String> explain();

    /** Rows that are at hand: a system table's, or what a lookup found. */
    record Rows(List<Column> columns, List<@Nullable Object[]> rows, List<String> explain) implements Relation {
        @Override
        public String query(Worker worker) throws SQLException {
            return worker.rows(columns, rows);
        }
    }

    /**
     * The lake's live rows, less the keys that the tail replaces, plus the tail's last versions.
     *
     * @param paths of the lake's files, in their order
     * @param tail null if the plan's tail is empty
     */
    record Scan(
            ReadPlan plan,
            @Nullable LakeFiles lake,
            List<Path> paths,
            @Nullable TailTable tail) implements Relation {
        private static final int FILES_EXPLAINED = 20;

        @Override
        public String query(Worker worker) throws SQLException {
            List<Column> columns = plan.schema().columns();
            List<String> parts = new ArrayList<>();
            if (lake != null && lake.hasLiveRows()) {
                parts.add("SELECT " + StoredRows.selection(plan.schema().visibleColumns()) + " FROM ("
                        + lake.liveRows(columns, paths, worker) + ") AS kept"
                        + (tail == null ? "" : tail.withoutReplaced(range())));
            }
            if (tail != null) {
                parts.add(tail.lastVersions(range(), plan.schema().visibleColumns()));
            }
            return parts.isEmpty()
                    ? worker.rows(plan.schema().visibleColumns(), List.of())
                    : String.join(" UNION ALL ", parts);
        }

        /** Whether the scan passes over versions that are no longer current. */
        boolean skipsVersions() {
            return (lake != null && lake.deletedRows() > 0) || (tail != null && tail.replacesFrom(range().from()));
        }

        @Override
        public List<String> explain() {
            List<String> lines = new ArrayList<>(List.of(heading(plan)));
            LakeSnapshot snapshot = plan.lake();
            if (snapshot == null || lake == null) {
                lines.add("  lake: no snapshot");
            } else {
                lines.add("  lake: " + plan.table().lake().layout().format().sql() + " snapshot " + snapshot.id()
                        + " at cut " + snapshot.cut().sequence() + ", "
                        + count(lake.files().size(), "file") + ", "
                        + count(lake.rows(), "row") + ", " + lake.deletedRows() + " deleted");
                lake.files().stream()
                        .sorted(Comparator.comparingLong(LakeScan.DataFile::rows)
                                .reversed())
                        .limit(FILES_EXPLAINED)
                        .forEach(file -> lines.add("    " + file.location() + ": " + count(file.rows(), "row") + ", "
                                + file.deleted().getLongCardinality() + " deleted"));
                if (lake.files().size() > FILES_EXPLAINED) {
                    lines.add("    and " + count(lake.files().size() - FILES_EXPLAINED, "smaller file"));
                }
            }
            if (tail != null) {
                lines.add("  tail: changelog offsets " + range().from() + " to " + range().to());
            } else {
                lines.add(plan.tier() == Tier.HOT ? "  tail: empty" : "  tail: not read");
            }
            return lines;
        }

        private OffsetRange range() {
            ReadPlan.Tail pinned = requireNonNull(plan.tail());
            return new OffsetRange(pinned.from(), pinned.to().offset());
        }
    }

    static String heading(ReadPlan plan) {
        ReadPlan.Tail tail = plan.tail();
        return plan.table().name() + ": tier " + plan.tier().sql() + ", as of "
                + ValueText.timestamp(plan.asOfMicros(), "Z")
                + (tail == null ? "" : ", cut at source position " + tail.position());
    }

    static String count(long number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }
}
