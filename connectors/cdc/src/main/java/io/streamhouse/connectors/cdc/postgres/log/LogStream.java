package io.streamhouse.connectors.cdc.postgres.log;

import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.postgresql.replication.LogSequenceNumber;

/**
 * The slot's messages, read ahead by a bounded amount on a thread of its own, which also keeps the connection alive.
 * The driver's own replication stream is not used because it confirms positions by itself, past the last cut.
 */
public final class LogStream implements AutoCloseable {
    /** The server writes at least every half of its timeout, even while it decodes and has nothing to send. */
    private static final Duration SENDER_TIMEOUT = Duration.ofSeconds(60);

    private static final int READ_AHEAD_BYTES = 8 << 20;
    private static final int MESSAGE_OVERHEAD_BYTES = 100;
    private static final int DATA_HEADER_BYTES = 1 + 3 * Long.BYTES;
    private static final long STATUS_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private record Queued(Message message, int bytes) {}

    private final Link link;
    private final CopyDual copy;
    private final BlockingQueue<Queued> queue = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(READ_AHEAD_BYTES);
    private final Thread reader = new Thread(this::read, "postgres-log");
    private volatile long confirmed;
    private volatile @Nullable Throwable failure;
    private long statusSentNanos = System.nanoTime();

    private LogStream(Link link, CopyDual copy, long confirmed) {
        this.link = link;
        this.copy = copy;
        this.confirmed = confirmed;
    }

    /** Starts with the first transaction that committed at or after the position. The slot and the publication have one name. */
    public static LogStream open(PostgresUrl url, String slot, long position) throws SQLException {
        Link link = Link.openReplication(url, SENDER_TIMEOUT.multipliedBy(5));
        try {
            link.execute("SET wal_sender_timeout = " + SENDER_TIMEOUT.toMillis());
            LogStream stream = new LogStream(
                    link,
                    link.copy()
                            .copyDual(
                                    "START_REPLICATION SLOT %1$s LOGICAL %2$s (proto_version '1', publication_names '%1$s', messages 'true')"
                                            .formatted(
                                                    slot,
                                                    LogSequenceNumber.valueOf(position)
                                                            .asString())),
                    position);
            stream.reader.setDaemon(true);
            stream.reader.start();
            return stream;
        } catch (SQLException e) {
            link.close();
            throw e;
        }
    }

    /** The next message, or null if none came in time. */
    public @Nullable Message poll(long waitNanos) throws SQLException, InterruptedException {
        Queued next = queue.poll(waitNanos, TimeUnit.NANOSECONDS);
        if (next != null) {
            room.release(next.bytes());
            return next.message();
        }
        Throwable failed = failure;
        if (failed instanceof SQLException known) {
            throw known;
        }
        if (failed != null) {
            throw new IllegalStateException("the source's log could not be read", failed);
        }
        return null;
    }

    /** Lets the server forget its log before the position, which must be that of a durable cut. */
    public void confirm(long position) {
        confirmed = position;
    }

    private void read() {
        try {
            long reached = 0;
            for (byte[] frame = copy.readFromCopy(); frame != null; frame = copy.readFromCopy()) {
                if (frame[0] == 'w') {
                    enqueue(PgOutput.decode(Arrays.copyOfRange(frame, DATA_HEADER_BYTES, frame.length)), frame.length);
                } else if (frame[0] == 'k' && frame[1 + 2 * Long.BYTES] != 0) {
                    long position = ByteBuffer.wrap(frame).getLong(1);
                    if (position > reached) {
                        enqueue(new Message.Reached(position), 0);
                        reached = position;
                    } else {
                        // A server that is shutting down asks again at once, until the cut is made.
                        TimeUnit.MILLISECONDS.sleep(10);
                    }
                    sendStatus();
                }
                if (System.nanoTime() - statusSentNanos > STATUS_NANOS) {
                    sendStatus();
                }
            }
            throw new SQLException("the server ended the replication stream", "08006");
        } catch (SQLException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            failure = e;
        }
    }

    private void enqueue(Message message, int length) throws SQLException, InterruptedException {
        int bytes = Math.min(length, READ_AHEAD_BYTES / 2) + MESSAGE_OVERHEAD_BYTES;
        while (!room.tryAcquire(bytes, STATUS_NANOS, TimeUnit.NANOSECONDS)) {
            sendStatus();
        }
        queue.add(new Queued(message, bytes));
    }

    private void sendStatus() throws SQLException {
        long position = confirmed;
        byte[] status = ByteBuffer.allocate(2 + 4 * Long.BYTES)
                .put((byte) 'r')
                .putLong(position)
                .putLong(position)
                .putLong(position)
                .putLong(TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()) - PgOutput.EPOCH_MICROS)
                .array();
        copy.writeToCopy(status, 0, status.length);
        copy.flushCopy();
        statusSentNanos = System.nanoTime();
    }

    @Override
    public void close() {
        link.abort();
        reader.interrupt();
    }
}
