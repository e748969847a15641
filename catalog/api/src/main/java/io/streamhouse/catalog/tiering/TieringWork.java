package io.streamhouse.catalog.tiering;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.Tier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything the tiering job should be doing.
 *
 * @param urgency changes when something should not wait for the next round: a SYNC, a pause, new SLAs, a new generation
 * @param tables every live table, and the volumes of history; empty while tiering is paused
 * @param retired lake tables that nobody reads any more, to be deleted
 */
public record TieringWork(long urgency, List<Item> tables, List<LakeTarget> retired) {
    /**
     * One table at its source's latest cut.
     *
     * @param warmLagMillis how far the warm tier is behind; {@code coldLagMillis} likewise
     * @param flushTo the tier that a SYNC waits for this table to reach, at this cut or a later one, if any
     * @param history makes this a volume of a table's history, whose generation is no hot table
     * @param origin the rows at the cut, for a lake table that is empty and takes over from one of another layout
     */
    public record Item(
            TableName name,
            LakeTarget lake,
            Slas slas,
            Generation generation,
            TableCut cut,
            List<OffsetRange> voids,
            long warmLagMillis,
            long coldLagMillis,
            @Nullable Tier flushTo,
            @Nullable HistoryWork history,
            @Nullable ReadPlan origin) {
        /** For a table's own rows. */
        public Item(
                TableName name,
                LakeTarget lake,
                Slas slas,
                Generation generation,
                TableCut cut,
                List<OffsetRange> voids,
                long warmLagMillis,
                long coldLagMillis,
                @Nullable Tier flushTo) {
            this(name, lake, slas, generation, cut, voids, warmLagMillis, coldLagMillis, flushTo, null, null);
        }

        public TablePoint point() {
            return new TablePoint(cut.generation(), cut.offset(), voids, cut.revision());
        }
    }
}
