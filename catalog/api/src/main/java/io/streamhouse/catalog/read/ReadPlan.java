package io.streamhouse.catalog.read;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import org.jspecify.annotations.Nullable;

/**
 * How to read one table: the rows of {@code lake}, less every key that {@code tail} changes, plus each such key's last
 * version. Without either, the table is empty.
 *
 * @param tier the hottest tier that the plan draws on, or would if the table had changed
 * @param asOfMicros the source's time at which the table had exactly these rows
 */
public record ReadPlan(
        Table table,
        TableSchema schema,
        Tier tier,
        @Nullable LakeSnapshot lake,
        @Nullable Tail tail,
        long asOfMicros) {
    /**
     * The changelog from the lake's offset, or from 0 without a lake snapshot, up to the pinned point. Empty when the
     * lake has caught up.
     *
     * @param position the source's log position at the pinned cut
     */
    public record Tail(Generation generation, long from, TablePoint to, long position) {}

    /** The same plan, in which a key that is made up shows like any other. */
    public ReadPlan withKeyShown() {
        return new ReadPlan(table, new TableSchema(schema.columns(), schema.key()), tier, lake, tail, asOfMicros);
    }
}
