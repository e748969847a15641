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
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows that one table's name stands for in a query. */
sealed interface Relation permits Relation.Rows, Relation.Scan, Relation.Replaced, Mirrored, Restricted, Versions {
    /** A DuckDB query for them, valid until the worker's query ends. */
    String query(Worker worker) throws SQLException;

    /** The same; if {@code fenced}, such that no row which it passes over can make it fail. */
    default String query(Worker worker, boolean fenced) throws SQLException {
        return query(worker);
    }

    /** Whether a policy hides rows or values of it. Then only a fenced query's errors may be shown. */
    default boolean hides() {
        return false;
    }

    /** For EXPLAIN: the table, then a line for each thing that is read. */
    List<String> explain();

    /** Whether reading it passes over versions that are not among its rows. */
    default boolean skipsVersions() {
        return false;
    }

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
            String selection = StoredRows.selection(plan.schema().visibleColumns());
            List<String> parts = parts(plan.schema().columns(), null, selection, selection, worker);
            return parts.isEmpty()
                    ? worker.rows(plan.schema().visibleColumns(), List.of())
                    : String.join(" UNION ALL ", parts);
        }

        /** A query for the rows with all their stored columns, and after those the time of the commit that made each. The scan must not be {@linkplain #isEmpty empty}. */
        String timedRows(@Nullable Map<Path, LakeFiles.Span> only, Worker worker) throws SQLException {
            List<Column> columns = new ArrayList<>(plan.schema().columns());
            String own = StoredRows.typed(columns);
            String time = StoredRows.column(columns.size());
            columns.add(LakeFiles.COMMIT_TIME);
            return String.join(
                    " UNION ALL ", parts(columns, only, own + ", " + time, own + ", micros AS " + time, worker));
        }

        /** The same, without that time. */
        String storedRows(Worker worker) throws SQLException {
            String own = StoredRows.typed(plan.schema().columns());
            return String.join(" UNION ALL ", parts(plan.schema().columns(), null, own, own, worker));
        }

        private List<String> parts(
                List<Column> columns,
                @Nullable Map<Path, LakeFiles.Span> only,
                String fromLake,
                String fromTail,
                Worker worker)
                throws SQLException {
            List<String> parts = new ArrayList<>();
            if (lake != null && lake.hasLiveRows()) {
                parts.add("SELECT " + fromLake + " FROM (" + lake.liveRows(columns, only, paths, worker) + ") AS kept"
                        + (tail == null ? "" : tail.withoutReplaced(range())));
            }
            if (tail != null) {
                parts.add(tail.lastVersions(range(), fromTail));
            }
            return parts;
        }

        boolean isEmpty() {
            return tail == null && (lake == null || !lake.hasLiveRows());
        }

        @Override
        public boolean skipsVersions() {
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
            lines.add(explainTail());
            return lines;
        }

        String explainTail() {
            if (tail != null) {
                return "  tail: changelog offsets " + range().from() + " to " + range().to();
            }
            return plan.tier() == Tier.HOT ? "  tail: empty" : "  tail: not read";
        }

        private OffsetRange range() {
            ReadPlan.Tail pinned = requireNonNull(plan.tail());
            return new OffsetRange(pinned.from(), pinned.to().offset());
        }
    }

    /** The location of the file, and the number in it, of each of the lake's live rows that the tail replaces; then its stored columns. */
    record Replaced(Scan scan) implements Relation {
        @Override
        public String query(Worker worker) throws SQLException {
            LakeFiles lake = scan.lake();
            TailTable tail = scan.tail();
            if (lake == null || tail == null || !lake.hasLiveRows()) {
                List<Column> columns = scan.plan().schema().columns();
                return "SELECT '' AS file, 0 AS number, * FROM (" + worker.rows(StoredRows.named(columns), List.of())
                        + ")";
            }
            String locations = lake.files().stream()
                    .map(file -> SqlText.string(file.location()))
                    .toList()
                    .toString();
            return "SELECT " + locations + "[(place >> 32) + 1] AS file, place & 4294967295 AS number, kept.* FROM ("
                    + lake.placedRows(scan.plan().schema().columns(), scan.paths(), worker) + ") AS kept SEMI"
                    + tail.joinReplaced(scan.range());
        }

        @Override
        public List<String> explain() {
            return scan.explain();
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
