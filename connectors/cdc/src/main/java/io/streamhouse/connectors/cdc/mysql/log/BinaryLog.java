package io.streamhouse.connectors.cdc.mysql.log;

import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.mysql.connection.ReplicaConnection;
import java.sql.SQLException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The binary log's messages, read ahead by a bounded amount on a thread of its own. */
public final class BinaryLog implements AutoCloseable {
    private static final int READ_AHEAD_BYTES = 8 << 20;
    private static final int MESSAGE_OVERHEAD_BYTES = 200;
    /** A replica can ask for no offset past this, so it reads such a file from its start. */
    private static final long LAST_OFFSET = 0xffff_ffffL;

    private record Queued(LogMessage message, int bytes) {}

    private final ReplicaConnection connection;
    private final BlockingQueue<Queued> queue = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(READ_AHEAD_BYTES);
    private final Thread reader;
    private volatile @Nullable Throwable failure;

    private BinaryLog(MySqlUrl url, long replicaId, LogPlace start) {
        connection = new ReplicaConnection(url, replicaId, start.file(), start.offset());
        reader = new Thread(
                () -> {
                    failure = connection.run(new EventDecoder(start, this::enqueue)::accept);
                    wake();
                },
                "mysql-log");
    }

    /** Starts at the place, or earlier in its file. */
    public static BinaryLog open(MySqlUrl url, long replicaId, LogPlace place) {
        BinaryLog log =
                new BinaryLog(url, replicaId, place.offset() > LAST_OFFSET ? place.at(LogPlace.FIRST_OFFSET) : place);
        log.reader.setDaemon(true);
        log.reader.start();
        return log;
    }

    /** Waits for the server's first answer, which says when the file was begun. */
    public LogPlace awaitStart() throws SQLException, InterruptedException {
        while (true) {
            if (poll(TimeUnit.SECONDS.toNanos(1)) instanceof LogMessage.Reached reached) {
                return reached.place();
            }
        }
    }

    /** The next message, or null if none came in time. */
    public @Nullable LogMessage poll(long waitNanos) throws SQLException, InterruptedException {
        Throwable failed = failure;
        Queued next = queue.poll(failed == null ? waitNanos : 0, TimeUnit.NANOSECONDS);
        if (next != null) {
            room.release(next.bytes());
            return next.message();
        }
        if (failed instanceof SQLException known) {
            throw known;
        }
        if (failed != null) {
            throw new IllegalStateException("the source's log could not be read", failed);
        }
        return null;
    }

    /** Ends a wait in {@link #poll}. From any thread. */
    public void wake() {
        if (queue.isEmpty()) {
            queue.add(new Queued(new LogMessage.Wake(), 0));
        }
    }

    private void enqueue(LogMessage message, int length) throws InterruptedException {
        int bytes = Math.min(length, READ_AHEAD_BYTES / 2) + MESSAGE_OVERHEAD_BYTES;
        room.acquire(bytes);
        queue.add(new Queued(message, bytes));
    }

    @Override
    public void close() {
        connection.close();
        reader.interrupt();
    }
}
