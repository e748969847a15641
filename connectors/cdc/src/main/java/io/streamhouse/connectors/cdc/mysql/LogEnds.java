package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.capture.Pulse;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Notes where the binary log ends: a few times each second, and once for each SYNC. A reader that has come that far has
 * everything committed before the note was taken. Nothing is written to the source.
 */
final class LogEnds implements Pulse.Beat, AutoCloseable {
    /** The log's end at a time, which was after the SYNC was asked for. */
    record End(long position, long timeMicros, long sync) {}

    /** While the reader is further behind than this, each note replaces the one before. */
    private static final int MOST_WAITING = 1000;

    private final MySqlServer server;
    private final MySqlLink link;
    private final Runnable whenNoted;
    private final Deque<End> waiting = new ArrayDeque<>();
    private long last;

    LogEnds(MySqlServer server, long position, Runnable whenNoted) throws SQLException {
        this.server = server;
        this.whenNoted = whenNoted;
        last = position;
        link = server.open(MySqlServer.PATIENCE);
    }

    @Override
    public void run(long sync) throws SQLException {
        long time = link.nowMicros();
        long position = server.end(link);
        if (position < last) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "The binary log has been reset",
                    "Streamhouse copies every table again.");
        }
        last = position;
        synchronized (waiting) {
            if (waiting.size() == MOST_WAITING) {
                waiting.removeLast();
            }
            waiting.add(new End(position, time, sync));
        }
        whenNoted.run();
    }

    /** Takes the notes up to the position, and returns the last of them. */
    @Nullable
    End reachedBy(long position) {
        End reached = null;
        synchronized (waiting) {
            while (!waiting.isEmpty() && waiting.getFirst().position() <= position) {
                reached = waiting.removeFirst();
            }
        }
        return reached;
    }

    @Override
    public void close() {
        link.close();
    }
}
