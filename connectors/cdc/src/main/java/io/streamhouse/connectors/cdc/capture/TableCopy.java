package io.streamhouse.connectors.cdc.capture;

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

/**
 * Copies one table into a new generation, on a thread and a connection of its own, while the log runs on. Every change
 * to the table is either seen by the copy's snapshot, or is logged after {@link #needsLog} has turned true.
 *
 * @param <S> the source's kind of shape
 * @param <C> a change in the source's log
 */
public abstract class TableCopy<S, C> implements Runnable {
    /** The copied rows, the table as the snapshot saw it, and the snapshot. */
    public record Result<S, C>(TableWriter writer, S shape, Snapshot<C> snapshot) {}

    /** The table is no longer what the copy was planned for. */
    public static final class Overtaken extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Overtaken() {
            super("it changed before its copy began");
        }
    }

    private final IngestContext context;
    private final TableName name;
    private final Generation generation;
    private final CompletableFuture<Result<S, C>> result = new CompletableFuture<>();
    private final AtomicLong copiedRows = new AtomicLong();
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

    boolean needsLog() {
        return needsLog;
    }

    Progress.Copy progress() {
        return new Progress.Copy(copiedRows.get(), estimatedRows);
    }

    Optional<String> notice() {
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

    protected final TableWriter createWriter() {
        return TableWriter.create(context.hot(), generation, context.writer().epoch());
    }

    protected final void insert(TableWriter writer, @Nullable Object[] row, Stamp stamp) {
        writer.insert(row, stamp);
        copiedRows.incrementAndGet();
    }

    final void cancel() {
        if (result.cancel(false)) {
            canceller.run();
        }
    }

    @Override
    public final void run() {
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
