package io.streamhouse.catalog.service.system;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.List;

/** {@code sys.tiers}: what the lake's tiers hold, and how much of the hot tier's changelog they lack. */
final class TierTable {
    static final String COLUMNS =
            "tier, row_count BIGINT, bytes BIGINT, data_files BIGINT, delete_files BIGINT, changes_behind BIGINT, as_of TIMESTAMPTZ";

    private TierTable() {}

    static void addRows(SystemTables.Sink sink, Image image, Table table) {
        Cut cut = image.cut(table.sourceId()).cut();
        TablePoint point = cut.tables().get(table.id());
        if (point != null) {
            // Fluss tells no table's size.
            sink.add(Tier.HOT, null, null, null, null, 0L, cut.timeMicros());
        }
        for (Tier tier : List.of(Tier.WARM, Tier.COLD)) {
            LakeSnapshot snapshot = image.lakeOf(table).snapshot(tier);
            if (snapshot != null) {
                TableCut held = snapshot.cut();
                sink.add(
                        tier,
                        snapshot.rows(),
                        snapshot.bytes(),
                        (long) snapshot.dataFiles(),
                        (long) snapshot.deleteFiles(),
                        point == null
                                ? null
                                : (Object) (point.offset()
                                        - (held.generation() == point.generation() ? held.offset() : 0)),
                        image.history(table.sourceId()).unchangedUntilMicros(table.id(), held));
            }
        }
    }
}
