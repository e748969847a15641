package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import java.io.DataOutputStream;
import java.util.function.Supplier;

/** All the rows of a batch job as one transaction. A task that runs again after its commit is ignored by the server. */
final class BatchDelivery extends Delivery {
    private final boolean overwrite;

    BatchDelivery(BatchWriter writer, Supplier<RowSpool> spools, boolean overwrite) {
        super(writer, spools);
        this.overwrite = overwrite;
    }

    @Override
    boolean tick() {
        return false;
    }

    @Override
    void snapshot(long checkpoint, DataOutputStream state) {
        throw new IllegalStateException("a batch job has no checkpoints");
    }

    @Override
    void finish() {
        commit(WriteBatch.of(1).overwriting(overwrite).ending(true), takeRows());
    }
}
