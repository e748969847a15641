package io.streamhouse.server.postgres;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Cancellation;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What other threads may know of a connection, in order to cancel its statement or to end it. */
final class Activity {
    private static final Logger LOG = LoggerFactory.getLogger(Activity.class);
    private static final Duration LOGIN_LIMIT = Duration.ofSeconds(10);
    /** How long a client may leave the rows of a cancelled statement untaken. They hold a place that others wait for. */
    private static final Duration STALL_LIMIT = Duration.ofSeconds(10);

    private static final int MOST_OPEN = 4;

    private final Socket socket;
    private final long acceptedNanos = System.nanoTime();
    /** Each open statement, with the last time at which it was seen not to be cancelled. */
    private final Map<Cancellation, Long> open = new HashMap<>();

    private boolean admitted;
    private Duration timeout = Duration.ZERO;
    private @Nullable Cancellation current;
    private long currentNanos;

    Activity(Socket socket) {
        this.socket = socket;
    }

    synchronized void admit() {
        admitted = true;
    }

    /** For the statements that start from now on; zero for none. */
    synchronized void limit(Duration statementTimeout) {
        timeout = statementTimeout;
    }

    synchronized void opens(Cancellation statement) {
        if (open.size() >= MOST_OPEN) {
            throw new Refusal(
                    "54000",
                    "The connection has " + MOST_OPEN + " results that are partly read",
                    "Read one to its end, or close it.");
        }
        open.put(statement, System.nanoTime());
        works(statement);
    }

    synchronized void works(Cancellation statement) {
        if (!statement.equals(current)) {
            current = statement;
            currentNanos = System.nanoTime();
        }
    }

    /** It waits for the client, so a cancellation comes too late. */
    synchronized void rests() {
        current = null;
    }

    synchronized void closes(Cancellation statement) {
        open.remove(statement);
    }

    synchronized void cancel() {
        if (current != null) {
            current.cancel();
        }
    }

    /** Called again and again, to apply the time limits. */
    synchronized void watch() {
        long now = System.nanoTime();
        if (current != null
                && !timeout.isZero()
                && Duration.ofNanos(now - currentNanos).compareTo(timeout) > 0) {
            current.cancel(new StreamhouseException(
                    ErrorCode.QUERY_TIMEOUT,
                    "The statement did not finish within statement_timeout",
                    "Raise it, or set it to 0."));
        }
        open.replaceAll((statement, since) -> statement.isCancelled() ? since : now);
        if (admitted
                ? open.values().stream().anyMatch(since -> now - since > STALL_LIMIT.toNanos())
                : now - acceptedNanos > LOGIN_LIMIT.toNanos()) {
            end();
        }
    }

    synchronized void end() {
        open.keySet().forEach(Cancellation::cancel);
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("A socket did not close", e);
        }
    }
}
