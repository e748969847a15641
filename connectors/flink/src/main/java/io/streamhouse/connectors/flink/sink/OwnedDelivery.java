package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * For a table with a key that one job alone writes. It commits without waiting for checkpoints, which hold only where the
 * table stood. The first commit after a restore takes the table back there, and without state it replaces the table's rows.
 */
final class OwnedDelivery extends Delivery {
    /** How long a restored job may hold its rows back, so that readers need not see the table go back in time. */
    private static final int MOST_WAITING_TICKS = 20;

    private boolean overwrite = true;
    private WriteBatch.@Nullable Point rewindTo;
    private int waitedTicks;

    OwnedDelivery(BatchWriter writer, Supplier<RowSpool> spools) {
        super(writer, spools);
    }

    void restore(DataInputStream state) throws IOException {
        WriteBatch.Point point = new WriteBatch.Point(state.readLong(), state.readLong());
        overwrite = false;
        rewindTo = point.equals(writer.progress().point()) ? null : point;
    }

    @Override
    boolean tick() {
        if (rewindTo != null && isBehindTheTable() && waitedTicks++ < MOST_WAITING_TICKS) {
            return true;
        }
        flush();
        tellTime();
        return false;
    }

    private boolean isBehindTheTable() {
        Long reached = writer.progress().completeMicros();
        Long complete = completeMicros();
        return !hasRows() || (reached != null && (complete == null || complete < reached));
    }

    private void flush() {
        if (hasRows() || overwrite || rewindTo != null) {
            WriteBatch batch = WriteBatch.of(writer.progress().sequence() + 1);
            commit(batch.overwriting(overwrite).rewindingTo(rewindTo).completeTo(completeMicros()), takeRows());
            overwrite = false;
            rewindTo = null;
        }
    }

    @Override
    void snapshot(long checkpoint, DataOutputStream state) throws IOException {
        flush();
        state.writeLong(writer.progress().point().generation());
        state.writeLong(writer.progress().point().offset());
    }

    @Override
    void finish() {
        flush();
    }
}
