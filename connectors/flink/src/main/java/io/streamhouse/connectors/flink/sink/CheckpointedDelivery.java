package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteProgress;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a numbered batch of the rows before each checkpoint, stores it in that checkpoint, and commits it once the checkpoint
 * is complete. A restored job sends the stored batches again, and the server skips those that it has. In a job without
 * checkpoints, each batch is committed as soon as it is made.
 */
final class CheckpointedDelivery extends Delivery {
    private record Sealed(long checkpoint, WriteBatch batch, RowSpool rows) {}

    private final @Nullable Runnable askForCheckpoint;
    private final boolean checkpointsAtEnd;
    private final Deque<Sealed> sealed = new ArrayDeque<>();
    private long sequence;
    private boolean finished;

    /** Without {@code askForCheckpoint}, the job has none. */
    CheckpointedDelivery(
            BatchWriter writer,
            Supplier<RowSpool> spools,
            @Nullable Runnable askForCheckpoint,
            boolean checkpointsAtEnd) {
        super(writer, spools);
        this.askForCheckpoint = askForCheckpoint;
        this.checkpointsAtEnd = checkpointsAtEnd;
    }

    /** Starts without state. Rows with a key may safely be written again, and others not. */
    void start(boolean keyed) {
        sequence = writer.progress().sequence();
        if (sequence > 0 && !keyed) {
            throw wouldRepeat("The job starts from its beginning, and has written to the table before");
        }
    }

    /** Commits what the checkpoint holds. Under another writer's name it is not known whether that was done before. */
    void restore(DataInputStream state, boolean renamed) throws IOException {
        WriteProgress stored = writer.progress();
        long last = state.readLong();
        if (!renamed && stored.epoch() == 1) {
            throw wouldRepeat("The server has no record of what the job has written to this table");
        }
        if (!renamed && stored.sequence() > last) {
            throw wouldRepeat("The job has written to the table since the state that it is restored from");
        }
        sequence = renamed ? stored.sequence() : last;
        for (int count = state.readInt(); count > 0; count--) {
            WriteBatch batch = Json.read(state.readUTF(), WriteBatch.class);
            RowSpool rows = newSpool();
            sealed.add(new Sealed(0, renamed ? WriteBatch.of(++sequence) : batch, rows));
            rows.addAll(state, state.readLong());
            // A savepoint's batch is not committed with it, so the job may have failed and given that number to other
            // rows.
            if (!renamed
                    && batch.sequence() == stored.sequence()
                    && !Objects.equals(batch.bookmark(), stored.bookmark())) {
                throw wouldRepeat("The job has written to the table since the state that it is restored from");
            }
        }
        completed(0);
    }

    private static StreamhouseException wouldRepeat(String why) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                why + ", so rows could be written twice",
                "Restore it from its latest checkpoint, or accept that by giving it a new 'sink.writer'.");
    }

    @Override
    boolean tick() {
        if (!hasRows() && sealed.isEmpty()) {
            tellTime();
        } else if (askForCheckpoint == null) {
            commitAll();
        } else {
            askForCheckpoint.run();
            return true;
        }
        return false;
    }

    @Override
    void snapshot(long checkpoint, DataOutputStream state) throws IOException {
        seal(checkpoint);
        state.writeLong(sequence);
        state.writeInt(sealed.size());
        for (Sealed each : sealed) {
            state.writeUTF(Json.write(each.batch()));
            state.writeLong(each.rows().bytes());
            each.rows().contents().transferTo(state);
        }
    }

    private void seal(long checkpoint) {
        if (hasRows()) {
            WriteBatch batch = WriteBatch.of(++sequence)
                    .withBookmark(UUID.randomUUID().toString())
                    .completeTo(completeMicros())
                    .ending(finished);
            sealed.add(new Sealed(checkpoint, batch, takeRows()));
        }
    }

    @Override
    void completed(long checkpoint) {
        while (!sealed.isEmpty() && sealed.getFirst().checkpoint() <= checkpoint) {
            Sealed next = sealed.removeFirst();
            commit(next.batch(), next.rows());
        }
    }

    @Override
    void finish() {
        finished = true;
        if (askForCheckpoint == null || !checkpointsAtEnd) {
            commitAll();
        }
    }

    private void commitAll() {
        seal(0);
        completed(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        sealed.forEach(each -> each.rows().close());
        super.close();
    }
}
