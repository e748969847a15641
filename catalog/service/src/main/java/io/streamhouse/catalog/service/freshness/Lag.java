package io.streamhouse.catalog.service.freshness;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.concurrent.TimeUnit;

/** How far a tier is behind its source. A tier that lacks no change is as fresh as the latest cut. */
public final class Lag {
    private Lag() {}

    /** For a table that has been live. A lake tier that is still empty has been behind since then. */
    public static long millis(Image image, TableRecord record, Tier tier, long nowMicros) {
        Table table = record.table();
        long wholeAt;
        if (tier == Tier.HOT && table.state() == Table.State.LIVE) {
            wholeAt = image.cut(table.sourceId()).cut().timeMicros();
        } else {
            LakeSnapshot snapshot = image.lakeOf(table).snapshot(tier);
            wholeAt = snapshot == null
                    ? record.liveSinceMicros()
                    : image.history(table.sourceId()).unchangedUntilMicros(table.id(), snapshot.cut());
        }
        return Math.max(0, TimeUnit.MICROSECONDS.toMillis(nowMicros - wholeAt));
    }
}
