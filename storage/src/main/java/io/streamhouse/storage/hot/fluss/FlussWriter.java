package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Fills one batch while the one before is on its way. Nothing happens in the background, so a writer that is abandoned
 * has at most one more batch arrive, and an idle one costs nothing.
 */
final class FlussWriter implements HotWriter {
    static final int MAX_ROW_BYTES = 48 << 20;

    /** Small enough that a request queued behind it hardly waits, large enough to share the cost of a sync. */
    private static final int BATCH_BYTES = 256 << 10;

    /** Batches grow to this while they fill one after the other, with no flush between. */
    private static final int BULK_BATCH_BYTES = 1 << 20;

    private final BatchSender sender;
    private final UnsentWrites unsent;
    private final long generationId;
    private final RowLayout layout;
    private final LongSupplier tableEnd;

    /** For {@link #sendIfIdle}, which can come from a thread that has since handed the writer on. */
    private final Lock lock = new ReentrantLock();

    private List<BatchSender.Write> filling = new ArrayList<>();
    private long fillingBytes;
    private int batchBytes = BATCH_BYTES;
    private @Nullable RuntimeException failure;

    FlussWriter(BatchSender sender, UnsentWrites unsent, long generationId, RowLayout layout, LongSupplier tableEnd) {
        this.sender = sender;
        this.unsent = unsent;
        this.generationId = generationId;
        this.layout = layout;
        this.tableEnd = tableEnd;
    }

    @Override
    public void upsert(Version version) {
        guarded(() -> {
            Key key = Key.of(layout.schema(), version.values());
            add(new BatchSender.Write(RowLayout.encodeKey(key), layout.encode(key, version)));
        });
    }

    @Override
    public void delete(@Nullable Object[] row) {
        guarded(() -> add(new BatchSender.Write(RowLayout.encodeKey(Key.of(layout.schema(), row)), null)));
    }

    @Override
    public long flush() {
        unsent.sendThoseOfThisThread();
        guarded(() -> {
            send();
            sender.awaitDelivery();
            batchBytes = BATCH_BYTES;
        });
        return sender.endOffset().orElseGet(tableEnd);
    }

    void sendIfIdle() {
        if (lock.tryLock()) {
            try {
                if (failure == null && sender.isIdle()) {
                    send();
                }
            } catch (RuntimeException cause) {
                failure = cause;
            } finally {
                lock.unlock();
            }
        }
    }

    private void add(BatchSender.Write write) {
        if (write.bytes() > MAX_ROW_BYTES) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "A row of " + write.bytes() + " bytes is over the hot tier's limit of " + (MAX_ROW_BYTES >> 20)
                            + " MiB",
                    "Make its largest value smaller, or leave the table out.");
        }
        if (filling.isEmpty()) {
            unsent.add(generationId, this);
        }
        filling.add(write);
        fillingBytes += write.bytes();
        if (fillingBytes >= batchBytes) {
            send();
            batchBytes = Math.min(batchBytes + BATCH_BYTES / 2, BULK_BATCH_BYTES);
        }
    }

    private void send() {
        if (!filling.isEmpty()) {
            sender.send(filling);
            filling = new ArrayList<>();
            fillingBytes = 0;
        }
    }

    /** After one failure every call fails, so that no flush can vouch for a log with a write missing. */
    private void guarded(Runnable step) {
        lock.lock();
        try {
            if (failure != null) {
                throw failure;
            }
            step.run();
        } catch (RuntimeException cause) {
            failure = cause;
            throw cause;
        } finally {
            lock.unlock();
        }
    }
}
