package io.streamhouse.connectors.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies one table into a new generation, on a thread and a connection of its own, while the log runs on. Every change
 * to the table is either seen by the copy's snapshot, or is logged after {@link #needsLog} has turned true.
 *
 * @param <S> the source's kind of shape
 * @param <C> a change in the source's log
 */
public abstract class TableCopy<S, C> {
    /** The copied rows, the table as the snapshot saw it, and the snapshot. */
    public record Result<S, C>(TableWriter writer, S shape, Snapshot<C> snapshot) {}

    /** The table is no longer what the copy was planned for. */
    public static final class Overtaken extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Overtaken() {
            this("it changed before its copy began");
        }

        public Overtaken(String reason) {
            super(reason);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(TableCopy.class);

    private final IngestContext context;
    private final TableName name;
    private final Generation generation;
    private final CompletableFuture<Result<S, C>> result = new CompletableFuture<>();
    private final AtomicLong copiedRows = new AtomicLong();
    private volatile @Nullable Checkpoint checkpoint;
    private @Nullable Checkpoint resumed;
    private boolean rereads;
    private @Nullable Throttle throttle;
    private long grantedRows;
    private volatile long estimatedRows;
    private volatile boolean needsLog;
    private volatile boolean waitingForWriters;
    private volatile Runnable canceller = () -> {};

    protected TableCopy(IngestContext context, TableName name, Generation generation) {
        this.context = context;
        this.name = name;
        this.generation = generation;
    }

    CompletableFuture<Result<S, C>> result() {
        return result;
    }

    /** Makes this the next attempt at a copy, whose changes have been held all along. */
    final void resumeFrom(Checkpoint earlier) {
        resumed = earlier;
        rereads = true;
        checkpoint = earlier;
        copiedRows.set(earlier.rows());
        needsLog = true;
    }

    @Nullable
    Checkpoint checkpoint() {
        return checkpoint;
    }

    boolean needsLog() {
        return needsLog;
    }

    Progress.Copy progress() {
        return new Progress.Copy(copiedRows.get(), estimatedRows);
    }

    /** Why the copy may be taking long. */
    protected Optional<String> notice() {
        return waitingForWriters
                ? Optional.of("The copy of " + name + " waits for transactions that have written to it to end.")
                : Optional.empty();
    }

    /** Connects, calls {@link #holdLog} before it takes its snapshot, and hands each row to {@link #insert}. */
    protected abstract Result<S, C> copy() throws SQLException, InterruptedException;

    /** Gives the way to end the copy's connection from another thread. Throws if the copy is cancelled already. */
    protected final void onCancel(Runnable action) {
        canceller = action;
        if (result.isDone()) {
            throw new CancellationException();
        }
    }

    /** From here on, the log's changes to the table are held for this copy. */
    protected final void holdLog() {
        needsLog = true;
    }

    protected final void waitingForWriters(boolean waiting) {
        waitingForWriters = waiting;
    }

    protected final void expect(long rows) {
        estimatedRows = rows;
    }

    /** The cursor of the checkpoint that this attempt carries on from, if any. */
    protected final <T> Optional<T> resumedAt(Class<T> cursor) {
        return Optional.ofNullable(resumed).map(earlier -> Json.read(earlier.cursor(), cursor));
    }

    protected final TableWriter createWriter() {
        long epoch = context.writer().epoch();
        return resumed == null
                ? TableWriter.create(context.hot(), generation, epoch)
                : TableWriter.resume(context.hot(), generation, epoch, resumed.point());
    }

    protected final void insert(TableWriter writer, @Nullable Object[] row, Stamp stamp) throws InterruptedException {
        if (grantedRows == 0) {
            grantedRows = requireNonNull(throttle).grant(context);
            if (result.isDone()) {
                throw new CancellationException();
            }
        }
        grantedRows--;
        if (rereads) {
            // An earlier attempt may have read the row before it moved.
            writer.put(row, stamp);
        } else {
            writer.insert(row, stamp);
        }
        copiedRows.incrementAndGet();
    }

    /** The copy has let go of its snapshot for the sake of the source, and carries on in another. Throws if it has no key. */
    protected final void gaveWay() {
        if (generation.schema().keyless()) {
            throw new Overtaken("its copy gave way to a statement that waited for the table");
        }
        LOG.info("The copy of {} gave way to a statement that waited for the table", name);
        rereads = true;
    }

    /** Lets a later writer carry on from here. Not for a table without a key, whose rows cannot be written twice. */
    protected final void checkpoint(TableWriter writer, Mapping<?, ?> mapping, Object cursor) {
        if (!generation.schema().keyless()) {
            checkpoint = new Checkpoint(writer.flush(), copiedRows.get(), Json.write(mapping), Json.write(cursor));
        }
    }

    final void cancel() {
        if (result.cancel(false)) {
            canceller.run();
        }
    }

    final void run(Throttle pace) {
        throttle = pace;
        if (result.isDone()) {
            return;
        }
        try {
            result.complete(copy());
        } catch (SQLException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            result.completeExceptionally(e);
        }
    }
}
