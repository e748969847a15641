package io.streamhouse.server.http;

import io.streamhouse.sql.Cancellation;
import java.io.IOException;
import java.time.Duration;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** Notices a client that has gone. While Jetty handles an HTTP/1 request it does not read, so it cannot. */
final class ClientWatch {
    private static final Duration INTERVAL = Duration.ofMillis(200);
    private static final int LOOKS_BEFORE_HANGING_UP = 10;

    private final EndPoint socket;
    private final Scheduler scheduler;
    private final Cancellation cancellation;
    private Scheduler.@Nullable Task next;
    private boolean stopped;
    private boolean tookBytes;
    private int looksLeftOnceCancelled = Integer.MAX_VALUE;

    /** The request's body must have been read. */
    ClientWatch(Request request, Cancellation cancellation) {
        this.socket = request.getConnectionMetaData().getConnection().getEndPoint();
        this.scheduler = request.getComponents().getScheduler();
        this.cancellation = cancellation;
    }

    synchronized void start() {
        next = scheduler.schedule(this::look, INTERVAL);
    }

    /** Leaves the route a moment to say why. */
    synchronized void hangUpIfCancelled() {
        looksLeftOnceCancelled = LOOKS_BEFORE_HANGING_UP;
    }

    synchronized void stop() {
        stopped = true;
        if (next != null) {
            next.cancel();
        }
    }

    /** Ends the connection if looking took part of a pipelined request, which the client then sends again. */
    synchronized void afterResponse() {
        if (tookBytes) {
            socket.close();
        }
    }

    private synchronized void look() {
        if (stopped) {
            return;
        }
        if (cancellation.isCancelled() && --looksLeftOnceCancelled < 0) {
            socket.close();
            return;
        }
        try {
            int read = socket.fill(BufferUtil.allocate(1024));
            tookBytes |= read > 0;
            if (read >= 0) {
                start();
                return;
            }
        } catch (IOException e) {
            socket.close(e);
        }
        cancellation.cancel();
    }
}
