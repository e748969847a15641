package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.Change;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides when the rows that a sink has taken are committed, and what a checkpoint must hold for that. For one thread. */
abstract class Delivery implements AutoCloseable {
    final BatchWriter writer;
    private final Supplier<RowSpool> spools;
    private RowSpool rows;
    private @Nullable Long completeMicros;
    private @Nullable Long toldMicros;

    Delivery(BatchWriter writer, Supplier<RowSpool> spools) {
        this.writer = writer;
        this.spools = spools;
        rows = spools.get();
    }

    final void add(Change change, @Nullable Object[] row) {
        rows.add(change, row);
    }

    /** The rows so far are all that there are up to this time. */
    final void reach(long micros) {
        completeMicros = micros;
    }

    /** Called at the sink's interval. Returns whether something still waits, so that it must be called again. */
    abstract boolean tick();

    abstract void snapshot(long checkpoint, DataOutputStream state) throws IOException;

    void completed(long checkpoint) {}

    /** No more rows will come. */
    abstract void finish();

    final boolean hasRows() {
        return !rows.isEmpty();
    }

    final @Nullable Long completeMicros() {
        return completeMicros;
    }

    /** The caller closes them. */
    final RowSpool takeRows() {
        RowSpool taken = rows;
        rows = spools.get();
        return taken;
    }

    final RowSpool newSpool() {
        return spools.get();
    }

    final void commit(WriteBatch batch, RowSpool batchRows) {
        try (batchRows) {
            writer.write(batch, batchRows);
            toldMicros = batch.completeMicros();
        }
    }

    /** Only while no rows wait. */
    final void tellTime() {
        if (completeMicros != null && !completeMicros.equals(toldMicros)) {
            writer.reach(completeMicros);
            toldMicros = completeMicros;
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
