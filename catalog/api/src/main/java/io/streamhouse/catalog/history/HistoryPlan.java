package io.streamhouse.catalog.history;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read a table's versions: the rows of every volume, and for every stretch its replaced versions and its last rows.
 *
 * <p>A last row begins at the later of its commit time and its stretch's start, and ends with the stretch. A version that ends
 * no later than it begins, or before {@code kept} does, is left out. No version is given twice.
 *
 * <p>With an event time, that column is the beginning. Of the versions with the same key and beginning the last one counts, in
 * the order of volumes, then of stretches, each with its changes in order and then its rows. A version ends at the earlier of
 * its own end, if it has one, and the key's next beginning. A last row of a stretch that has ended has as its own end the later of
 * the stretch's and a microsecond after its beginning.
 *
 * @param schema the table's present one, in which every version is shown; see {@link #placeOf}
 * @param eventTime the place in the schema of the event time, a date or timestamp that is never NULL, if the table has one
 * @param volumes oldest first
 * @param stretches oldest first
 * @param asOfMicros the time of the pinned cut
 */
public record HistoryPlan(
        Table table,
        TableSchema schema,
        @Nullable Integer eventTime,
        KeptTimes kept,
        List<Volume> volumes,
        List<Stretch> stretches,
        long asOfMicros,
        Lineage lineage) {
    /** For a table whose columns have always had their ids. */
    public HistoryPlan(
            Table table,
            TableSchema schema,
            @Nullable Integer eventTime,
            KeptTimes kept,
            List<Volume> volumes,
            List<Stretch> stretches,
            long asOfMicros) {
        this(table, schema, eventTime, kept, volumes, stretches, asOfMicros, Lineage.NONE);
    }

    /** A lake table of versions, with a {@link VersionSchema}. Each file is sorted by key and beginning. */
    public record Volume(LakeTarget target, LakeSnapshot snapshot) {}

    /** Where a volume's or an earlier generation's schema has a column of the present one, perhaps with another type, or -1. */
    public int placeOf(Column column, TableSchema older) {
        return lineage.placeOf(column, older);
    }
}
